# One master that nobody reaches without a token. Its cluster port stays on loopback, and asks for the admin token.
# Only its owner should be able to read this file. Changes to the tokens hold within seconds.
data-dir: /var/lib/tenon
http-host: 0.0.0.0
https-keystore: /etc/tenon/master.p12
https-password: replace-this
token: replace-this-admin-token
read-token: replace-this-read-token
worker-token: [replace-this-worker-token]   # list the old and the new one while you change it
root: [/srv/tenon]
