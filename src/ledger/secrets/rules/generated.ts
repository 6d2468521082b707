// Whether a value is shaped like a secret. Many things look random and open nothing: ids, paths, public keys and code.
import { isPlaceholder } from './placeholders.ts';
import { JUDGED_LENGTH, looksRandom } from './randomness.ts';
import { isLocation } from './secret-names.ts';

/** The ids of well-known services, public keys, addresses, escapes, variables and the names of pods. */
const PUBLIC_VALUE =
  /^(?:(?:toolu|srvtoolu|msg|req|resp|call|fc|rs|run|file|chatcmpl|cus|sub|price|prod|pi|ch|evt|acct|org|usr|user|proj|pk|sha\d+|i|vpc|sg|ami)[_-]|AAAA[BCE]|ssh-|0x[\da-fA-F]{1,40}[ULul]{0,3}$|age1|[Uu]\+?[\da-f]{8}$|\$[A-Za-z_]+$)|^[a-z\d-]+-[a-z\d]{8,10}-[a-z\d]{5}$/;
/** Words and then a digest, as caches and builds are named. */
const LABELLED_HASH = /^(?:[a-z]{2,20}\d{0,2}[_.-]){2}[\w.-]*?(?<=[_.-])(?:[\da-f]{7,}|[a-z\d]{5,10})$/;
/** A class of characters, an alphabet, or the key that checks a signed note. */
const NOTATION = /a-z.?A-Z|A-Z.?a-z|a-fA-F|[aA]-[zZfF]0-9|abcdefghijklm|ABCDEFGHIJKLM|\+[\da-f]{8}\+A/;
const FILE_OR_CODE =
  /\.[a-z]{1,5}\d?$|^\.{0,2}\/\/?[a-z]{2}[a-z.-]*\/|^~\/|(?:^|\/)[a-z_.-]{3,}\/(?:.*\/)?[a-z_.-]{3,}(?:\/|$)|^\w{0,12}(?:\.\w{1,12}){2}|^[A-Za-z_$]+\.[A-Za-z_$]+$/;

const REMEMBERED_WORDS = 20_000;
/** The same identifiers stand near the same names again and again. */
const readable = new Set<string>();

export function isGenerated(value: string): boolean {
  if (readable.has(value)) return false;
  if (!looksRandom(value)) {
    if (readable.size >= REMEMBERED_WORDS) readable.clear();
    if (value.length <= JUDGED_LENGTH) readable.add(value);
    return false;
  }
  const head = value.slice(0, JUDGED_LENGTH);
  if ([PUBLIC_VALUE, LABELLED_HASH, NOTATION, FILE_OR_CODE].some((pattern) => pattern.test(head))) return false;
  if (isLocation(head) || isPlaceholder(head)) return false;
  // Constants and options are full of abbreviations.
  return !/^(?:[A-Z\d]{1,12}(?:_[A-Z\d]{1,12})+|[a-z\d]{1,12}(?:_[a-z\d]{1,12})+)$/.test(head);
}
