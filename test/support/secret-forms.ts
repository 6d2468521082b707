// Ways in which people and tools write a secret, with `%s` for the value, and ordinary text that only looks like them.
import { randomText } from './secrets.ts';

const LOWER = 'abcdefghijklmnopqrstuvwxyz';
const UPPER = LOWER.toUpperCase();
const DIGITS = '0123456789';

export const ALPHABETS = {
  'letters and digits': LOWER + UPPER + DIGITS,
  letters: LOWER + UPPER,
  'small letters': LOWER,
  'small letters and digits': LOWER + DIGITS,
  'capitals and digits': UPPER + DIGITS,
  hex: `${DIGITS}abcdef`,
  base64url: `${LOWER}${UPPER}${DIGITS}-_`,
};

const lines = (text) =>
  text
    .trim()
    .split('\n')
    .map((line) => line.replaceAll('⏎', '\n').replaceAll('⇥', '\t'));

export const FORMS = {
  settings: lines(`
password: %s
api_key: %s
token: %s
spring.datasource.password=%s
db.pass = %s
DB_PW=%s
pw: %s
export AZURE_DEVOPS_EXT_PAT=%s
AZURE_STORAGE_KEY=%s
API_KEY_FOR_MAIL=%s
ENV DB_PASSWORD %s
setx API_TOKEN %s
set -gx OPENAI_API_KEY %s
requirepass %s
masterauth %s
rootpw %s
HASH_SALT=%s
PresharedKey = %s
stripeKey: '%s',
- name: DB_PASSWORD⏎  value: %s
    12→- name: DB_PASSWORD⏎    13→  value: "%s"
password: >-⏎  %s
variable "db_password" {⏎  type    = string⏎  default = "%s"⏎}
#define WIFI_PASSWORD "%s"
API_KEYS = ["%s"]`),
  defaults: lines(`
POSTGRES_PASSWORD: \${POSTGRES_PASSWORD:-%s}
: "\${API_TOKEN:=%s}"
@Value("\${db.password:%s}")
os.environ.get("SECRET_KEY", "%s")
os.getenv('API_TOKEN', default='%s')
ENV.fetch("SECRET_KEY_BASE") { "%s" }
env::var("API_KEY").unwrap_or("%s".to_string())
flag.String("password", "%s", "the database's password")
parser.add_argument("--api-key", default="%s")
API_TOKEN ?= %s`),
  setters: lines(`
define('DB_PASSWORD', '%s');
define('AUTH_SALT', '%s');
stripe = Stripe('%s')
new mysqli("db", "app", "%s", "shop");
WiFi.begin("home", "%s");
ds.setPassword("%s");
props.put("db.password", "%s");
builder.withApiKey("%s").build()
req.Header.Set("X-Api-Key", "%s")
jwtSecret := []byte("%s")
password = SecretStr("%s")
await page.fill('#password', '%s')
smtp.login("ann@shop.test", "%s")
DriverManager.getConnection(url, "app", "%s")
requests.get(url, auth=("ann", "%s"))
new PDO($dsn, 'app', '%s')
ConvertTo-SecureString "%s" -AsPlainText -Force`),
  markup: lines(`
<password>%s</password>
<Password><![CDATA[%s]]></Password>
<password>⏎  %s⏎</password>
<add key="ApiKey" value="%s" />
<property name="hibernate.connection.password">%s</property>
<key>APIToken</key>⏎<string>%s</string>
<input value="%s" name="password">
| admin password | %s |
| User | Password |⏎|---|---|⏎| ann | \`%s\` |
name,password,role⏎ann,%s,admin
**Password:** \`%s\``),
  connections: lines(`
Server=db;User Id=sa;Password=%s;
Driver={ODBC};Uid=sa;Pwd={%s};
AccountName=shop;AccountKey=%s;EndpointSuffix=core.windows.net
host=db user=app password=%s dbname=shop
sql.Open("mysql", "app:%s@tcp(db.example.com:3306)/shop")
jdbc:oracle:thin:app/%s@db.example.com:1521:shop
jdbc:postgresql://db/shop?user=app&password=%s&ssl=true
app:%s@db.internal:5432/shop
https://a.blob.core.windows.net/c?sv=2022-11-02&sig=%s
https://b.s3.amazonaws.com/a?X-Amz-Expires=60&X-Amz-Signature=%s
access_token=%s&token_type=bearer&expires_in=3600
https://maps.shop.test/api?q=cafe&key=%s`),
  sql: lines(`
CREATE ROLE app LOGIN PASSWORD '%s';
ALTER USER app WITH ENCRYPTED PASSWORD '%s';
CREATE USER 'app'@'localhost' IDENTIFIED BY '%s';
ALTER USER app IDENTIFIED WITH mysql_native_password BY '%s';
CREATE USER app IDENTIFIED BY %s;
CREATE LOGIN app WITH PASSWORD = N'%s';
SET PASSWORD FOR 'app'@'localhost' = '%s';
INSERT INTO users (email, password) VALUES ('ann', '%s');`),
  commands: lines(`
mysql -u root -p%s shop
mysqldump -h db -p'%s' shop > shop.sql
spawn("mysql", ["-u", "root", "-p%s"])
docker login -u ci -p %s reg.example.com
az login --service-principal \\⏎  -u ci \\⏎  -p %s
mongosh -u app -p %s
redis-cli -h cache -a %s ping
sqlcmd -S db -U sa -P %s
sqlplus app/%s@shop
sshpass -p %s ssh ann@db
ldapsearch -D cn=admin -w %s
smbclient //files/share -U ann%%s
htpasswd -bc .htpasswd ann %s
rabbitmqctl add_user app %s
openssl pkcs12 -export -passout pass:%s
keytool -list -storepass %s
unzip -P %s backup.zip
vault login %s
etcdctl --user root:%s get a
db2 connect to shop user app using %s
mvn -Dsonar.login=%s verify
newtool -u ann -p %s
ngrok config add-authtoken %s
gh secret set API_TOKEN --body %s
aws ssm put-parameter --name /shop/db/password --type SecureString --value %s
kubectl create secret generic db --from-literal=password=%s
printf '%s' | wrangler secret put MAIL_API_KEY
echo %s | docker login -u ci --password-stdin
echo 'ann:%s' | sudo chpasswd
echo %s | sudo -S reboot`),
  files: lines(`
machine api.example.com login ci password %s
     1→machine api.example.com⏎     2→  login ci⏎     3→  password %s
db.example.com:5432:shop:app:%s
     1⇥localhost:5432:*:app:%s⏎     2⇥
/home/ann/.pgpass:1:*:*:*:postgres:%s
//registry.shop.test/:_password=%s
{"auths": {"reg.shop.test": {"auth": "%s"}}}
    client-key-data: %s
kind: Secret⏎metadata:⏎  name: db⏎data:⏎  DATABASE_URL: %s⏎`),
  prose: lines(`
the staging password is %s , log in as admin
The password for the admin account is %s.
I changed the database password to %s yesterday
Here is my API key: %s
Your new token:⏎⏎\`\`\`⏎%s⏎\`\`\`
use %s as the password
%s is the admin password
credentials: admin / %s
Password for user postgres: %s
Das Passwort ist %s
数据库密码是 %s`),
};

const [sha, id] = [randomText('sha', 40, ALPHABETS.hex), randomText('id', 24)];

export const PLAIN = lines(`
=== RUN   TestParseLimit_Returns404WhenEmpty⏎--- PASS: TestParseLimit_Returns404WhenEmpty (0.00s)
--- PASS: TestResolveSHA256Args/both_flags (0.00s)
STAMP="$(date -u +%Y-%m-%dT%H:%M:%S.%6NZ)"
PASS: test_utf8_to_b64x2
--- PASS: TestB64x2Utf8x3 (0.00s)
log = append(log, r.Method+" auth="+r.Header.Get("Authorization"))
print("password=" + user.password + "&next=" + url)
token: "color.brand.500"
auth: "oauth2-pkce"
post "/login/reset_password" => "login#reset_password"
get "/settings/github_auth" => "settings#github_auth"
.. _Authorization: https://docs.shop.test/rfc6749
Authorization: OAuth oauth_version="1.0"
{"user": "ann", "salt": "${id}"}
docker run --user app:www-data shop
secret: "shop-db-credentials"
secretName: shop-tls-2024
password: getPasswordFromKeychain
password: encodedBase64Password2
token: "authentication"
"password": "auth.login.password"
forgotPassword: "Forgotten"
const key = crypto.createHash('sha256').update(password).digest('base64url')
${sha} Reset the password⏎${sha} Rotate the token
Fix the token refresh in ${sha}
the password reset broke in commit ${sha}
${sha}  secrets/password.txt⏎${sha}  token.go
golang.org/x/oauth2/token v0.21.0 h1:${id}${id}=
{"token_type":"bearer","state":"${id}"}
the token expired, request id: ${id}
secret not found for toolu_01${id}
invalid password on web-7d9f8b6c5d-x2k4j
public key: ${id}
next_page_token: ${id}
api_key_id = "${id}"
<li key="${id.slice(4)}">
password_hash: ${id}
wrote the token to /tmp/build${id}/out/token
docker run --name mysql -p3306:3306 -u 1000 mysql
find /var/lib/mysql -print
mysql -u root -p shop
docker login -p is insecure, so use --password-stdin
mkdir -p ${id}
Cache not found for input keys: golangci-lint.cache-Linux-2942-${sha}
uses: actions/create-github-app-token@${sha}
{"signature":"${id}dPw+${id}${id}"}
arn:aws:secretsmanager:us-west-2:123456789012:secret:shop-${id.slice(18)}
secret "db-creds-8h2k5m7t9b" created
pass: "render-pass-2d"
privateKey: "Ed25519PrivateKey"
#define SHA3_256_KEY_GEN 0x000002B3UL
Op_PwAddL8Ux8, Op_PwAddL16Ux4
my $Token = qr/[a-z0-9\\x21\\x2A]/;
HEX_PAT = "[0-9A-Fa-f]{1,4}"
'bearer': S3SigV4Auth⏎'key': KvJumpToKeySymbol
SECRET_KEY = 'aws_secret_key'
"jsonwebtoken": "^9.0.10"
main.go:1204:warning:unused:variable
registry.test/shop:${id}@sha256:${sha}`);
