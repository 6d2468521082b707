// Passwords that only their place marks: after a known command's flag, or among the arguments of a call that logs in.
import { isGenerated } from './generated.ts';
import { isHashOrUuid, isPlaceholder } from './placeholders.ts';
import { collect, collectAt, type Match, matchAt, type Rule, readAt } from './rule.ts';
import { isLocation } from './secret-names.ts';

/** Between two arguments: spaces and continued lines, or the quotes and the comma of an array. */
const GAP = String.raw`(?:["'], ?["']|(?:[ \t]|\\\r?\n){1,40})`;
const ARGUMENT = String.raw`["']?[^\s"'-][^\s"']{0,200}["']?`;

const flag = (names: string): string => `(?:^|[\\s"'])-(?:${names})(?:${GAP}|=)?`;
const glued = (name: string): string => `[\\s"']-${name}`;
/** After this many arguments that are no flags. */
const operand = (count: number): string => `^(?:${GAP}-\\w{1,8}){0,4}(?:${GAP}${ARGUMENT}){${count}}${GAP}`;
const afterUser = (flags: string, separator: string): string => `${flag(flags)}["']?[\\w.@\\\\-]{1,64}${separator}`;

/** The names of commands, and what comes before a password in the rest of their line. */
const COMMANDS: [names: string, lead: string][] = [
  ['mysql|mariadb|mycli|mydumper|xtrabackup|unrar|rar |7z |7za', glued('p')],
  ['login|sshpass|mongo|cqlsh|cypher-shell|rabbitmqadmin|xfreerdp|rdesktop|useradd|smbmap', `${flag('p')}|/p:`],
  ['sqlcmd|bcp |isql|osql|tsql|mosquitto_|ipmitool|zip |unzip|mssql-cli|ssh-keygen', flag('P')],
  ['ssh-keygen', flag('N')],
  ['redis-|valkey-|keydb-', `${flag('a')}|\\s(?:AUTH|auth)${GAP}`],
  ['ldap|add-generic-password|add-internet-password', flag('w')],
  ['ldappasswd|slappasswd', flag('s')],
  ['unlock-keychain|create-keychain|signtool', `${flag('p')}| /p `],
  ['openssl', `${flag('k|K')}|pass:`],
  ['nuget push', flag('k')],
  ['net use ', String.raw`/user:\S{1,64} `],
  ['snmp', flag('c|A|X')],
  ['smbclient|rpcclient|smbget', afterUser('U', '%')],
  ['lftp', afterUser('u', ',')],
  ['http |https |httpie', afterUser('a|-auth', ':')],
  ['sqlplus|sqlldr|expdp|impdp|rman ', String.raw`[\s=]\w{1,30}/`],
  ['htpasswd', `(?=^${GAP}-\\w{0,4}n)${operand(1)}|(?=^${GAP}-\\w{0,4}b)${operand(2)}`],
  ['add_user|change_password|authenticate_user|net user', operand(1)],
  ['vault login|cargo login|snyk auth', operand(0)],
  ['alias set|config host add', operand(3)],
  ['ACL SETUSER', String.raw`\s>`],
];

const REST_OF_LINE = /(?:[^\n|;&\\]|\\\r?\n|\\(?!n)|[|;&](?=[^\s|;&])){0,400}/y;
const WORD = /(["'])([^\s"'\\]{1,256})\1|[^\s"'`\\]{1,256}/y;
/** A port, a user and group, a file or another flag. */
const NO_PASSWORD = /^[\d:./]+(?:tcp|udp)?$|^-|^[\w-]+\.[a-z]{2,4}$|^[$<[(]/;

/** The argument at `start`, if it is a password. Prose also puts words after flags, so a plain word needs `isSure`. */
function passwordAt(text: string, start: number, isSure: boolean): Match | undefined {
  const [word, quote, quoted] = readAt(WORD, text, start) ?? [];
  // Oracle's `user/password@service`.
  const bare = text[start - 1] === '/' ? word?.split('@', 1)[0] : word;
  const value = quoted ?? bare?.replace(/@[\w./:-]*[./:][\w./:-]*$|[,;.)\]]{1,4}$/, '');
  if (!value || value.length < 4 || value.includes('[redacted:')) return undefined;
  const isChosen = isSure || quote !== undefined || /[A-Za-z].*\d|\d.*[A-Za-z]/.test(value);
  const isPlain = NO_PASSWORD.test(value) || isPlaceholder(value) || isLocation(value);
  return isGenerated(value) || (isChosen && !isPlain) ? matchAt(start + (quote ? 1 : 0), value) : undefined;
}

function commandRule([names, lead]: (typeof COMMANDS)[number]): Rule {
  const [command, leads] = [
    new RegExp(`(?<![A-Za-z])(?:${names})(?:(?<! )[\\w.-]{0,20})?`, 'y'),
    new RegExp(lead, 'g'),
  ];
  return {
    name: 'command-password',
    kind: 'protocol',
    keywords: names,
    find: (text, starts) =>
      collectAt(command, text, starts, ({ index, 0: name }) => {
        const from = index + name.trimEnd().length;
        const line = readAt(REST_OF_LINE, text, from)?.[0] ?? '';
        const hasUser = /[\s"'](?:-[uU]|--user)/.test(line);
        // The same command further on in the line has had its arguments read.
        command.lastIndex = Math.max(command.lastIndex, from + line.length - 200);
        return collect(leads, line, ({ index: at, 0: before }) => {
          const match = passwordAt(text, from + at + before.length, hasUser);
          // `-print` and `-port` are flags of their own.
          if (
            !match ||
            (/-\w$/.test(before) && !hasUser && /^[a-z-]+(?:=|$)/.test(match.secret) && !isGenerated(match.secret))
          )
            return undefined;
          return { ...match, context: text.slice(index, match.end), owner: name.trimEnd() };
        });
      }).flat(),
  };
}

/** Places that hold other things too, so that only a random value counts. Each pattern ends where the value starts. */
const LIKELY_PLACES: [keywords: string, lead: RegExp][] = [
  // Any command that is given a user.
  [' -u|--user', new RegExp(String.raw`\s(?:-[uU]|--user(?:name)?)[^\n|;]{1,120}?\s-[pPwW](?:${GAP}|=)?`, 'g')],
  ['connect to ', /\bconnect to \S{1,64} user \S{1,64} using /gi],
  [String.raw`sonar\.login`, /sonar\.login=/g],
  ['sudo -S', /\b(?:echo|printf)(?: -n)? (?=[^\n|]{8,200}\| ?sudo -S)/g],
  ['chpasswd', /\b(?:echo|printf) ["']?[\w.-]{1,32}:(?=[^\n|]{8,200}\| ?(?:sudo )?chpasswd)/g],
  ['identified', /\bidentified (?:with \w{1,40} )?by /gi],
];

function likelyRule([keywords, lead]: (typeof LIKELY_PLACES)[number]): Rule {
  return {
    name: 'command-password',
    kind: 'protocol',
    keywords,
    find: (text) =>
      collect(lead, text, ({ index, 0: before }) => {
        const match = passwordAt(text, index + before.length, false);
        const isQuotedSql = keywords === 'identified' && text[index + before.length] === "'";
        return match && (isQuotedSql || isGenerated(match.secret))
          ? { ...match, context: text.slice(index, match.end) }
          : undefined;
      }),
  };
}

const CALLS = String.raw`login|logon|signin|sign_in|connect|authenticate|auth|credential|bind|hmac|pdo\(|jwt\.|fernet|cipher|encrypt|decrypt|client\(|stripe\(|resend\(|twilio\(|openai\(|github\(|mysqli\(|cookieparser|wifi\.begin`;
const CALL = new RegExp(String.raw`(?:${CALLS})\w{0,24}(?:(?<=\()|=?\()([^()\n]{10,300})`, 'iy');
const STRING_ARGUMENT = /(?<=^|,) ?b?(["'])([^\s"'\\]{12,256})\1(?= ?(?:,|$))/g;

/** `smtp.login("ann", "…")` names neither of its arguments. */
const CALL_RULE: Rule = {
  name: 'named-secret',
  kind: 'name',
  keywords: CALLS,
  find: (text, starts) =>
    collectAt(CALL, text, starts, ({ index, 0: context, 1: list = '' }) =>
      collect(STRING_ARGUMENT, list, ({ index: at, 0: whole, 2: value = '' }) => {
        if (!isGenerated(value) || (isHashOrUuid(value) && value.includes('-'))) return undefined;
        const start = index + context.length - list.length + at + whole.length - value.length - 1;
        return matchAt(start, value, { context, isDoubtful: at === 0 });
      }),
    ).flat(),
};

export const COMMAND_RULES: Rule[] = [...COMMANDS.map(commandRule), ...LIKELY_PLACES.map(likelyRule), CALL_RULE];
