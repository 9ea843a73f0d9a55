<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <!-- For the linters and JUnit. A job type of your own needs only the dependencies below. -->
  <parent>
    <groupId>dev.tenon</groupId>
    <artifactId>tenon-parent</artifactId>
    <version>0.1.0</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>
  <artifactId>trip-report</artifactId>

  <dependencies>
    <dependency>
      <groupId>dev.tenon</groupId>
      <artifactId>tenon-api</artifactId>
      <version>0.1.0</version>
      <scope>provided</scope>
    </dependency>
    <!-- Tenon.inProcess, with a worker. -->
    <dependency>
      <groupId>dev.tenon</groupId>
      <artifactId>tenon-worker-node</artifactId>
      <version>0.1.0</version>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <finalName>trip-report</finalName>
  </build>
</project>
