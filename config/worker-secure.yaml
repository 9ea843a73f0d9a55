# A worker for that master. It opens no cluster port, and holds no admin token.
# For a private certificate, start it with JAVA_OPTS=-Djavax.net.ssl.trustStore=FILE.
server: [https://master.internal:8080]   # with several masters, list them all
worker-token: replace-this-worker-token
root: [/srv/tenon]
