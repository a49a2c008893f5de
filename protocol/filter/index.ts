export { Candidate, type Filtered, numberIn, textsIn } from './match';
export { parseFilter } from './parser';
export { searchFilter } from './search';
export {
  allOf,
  anyOf,
  type Condition,
  conditionsOf,
  DETAIL_FIELDS,
  type DetailField,
  type Filter,
  type RangeField,
  TEXT_FIELDS,
  type TextField,
  valuesNamed,
} from './syntax';
export { asksOnlyForTopics, topicsCovering } from './topics';
