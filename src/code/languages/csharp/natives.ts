// What the members of .NET's collections and tasks give, LINQ's included.
import { natives } from '../natives.ts';

const FILTERS = 'Where OrderBy OrderByDescending ThenBy ThenByDescending SkipWhile TakeWhile DistinctBy FindAll';
const FINDERS = 'First FirstOrDefault Last LastOrDefault Single SingleOrDefault MinBy MaxBy Find FindLast';

export const NATIVES = natives({
  methods: {
    itself: 'ConfigureAwait AsTask',
    items: `${FILTERS} Skip Take Distinct Reverse ToList ToArray ToHashSet AsEnumerable AsQueryable AsReadOnly GetRange`,
    item: `${FINDERS} ElementAt ElementAtOrDefault Peek Pop Dequeue`,
    value: 'GetValueOrDefault',
    mapped: 'Select ConvertAll',
    flattened: 'SelectMany',
  },
  fields: { value: 'Result', values: 'Values', keys: 'Keys', first: 'Key', second: 'Value', builtin: 'Count Length' },
  passes: {
    first: `${FILTERS} ${FINDERS} Select SelectMany ConvertAll Any All Count Sum Min Max Average GroupBy ToDictionary
      ToLookup ForEach Exists RemoveAll FindIndex TrueForAll`,
    both: 'Sort',
  },
});
