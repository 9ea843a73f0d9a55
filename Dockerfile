FROM maven:3.9-eclipse-temurin-17 AS build
COPY . /src
RUN cd /src && mvn -B -q -Dmaven.test.skip package \
    && mkdir /opt/tenon && tar -xzf cli/target/tenon-*.tar.gz -C /opt/tenon --strip-components=1

FROM eclipse-temurin:17-jre
COPY --from=build /opt/tenon /opt/tenon
# The first start archives the classes, which the later user could not write.
RUN /opt/tenon/bin/tenon --version && useradd --system tenon && install -d -o tenon /data
ENV PATH=/opt/tenon/bin:$PATH
USER tenon
WORKDIR /data
ENTRYPOINT ["tenon"]
