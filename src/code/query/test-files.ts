// Tells a test file by its path.
const NAMED_AS_TEST = /[._-](test|spec)\.\w+$|(^|\/)(test_[^/]*|tests)\.py$/i;
const NAMED_AS_TEST_CLASS =
  /(Tests?|Spec|IT)\.(java|kt|cs|php)$|(^|\/)test_[^/]*\.(rb|c|cc|cpp|sh)$|_unittest\.\w+$|(^|\/)tests\.rs$/;
const AMONG_TESTS = /(^|\/)(tests?|__tests__|spec|e2e)\/.*\.([cm]?[jt]sx?|rs|c|cc|cpp|sh)$/i;
const SUPPORT = /(^|\/)_*(support|helpers?|fixtures?|utils?|mocks?|setup)_*[/.]/i;

export function isTestFile(path: string): boolean {
  return NAMED_AS_TEST.test(path) || NAMED_AS_TEST_CLASS.test(path) || (AMONG_TESTS.test(path) && !SUPPORT.test(path));
}
