export { Candidate, type Filtered } from './match';
export { parseFilter } from './parser';
export { allOf, anyOf, type Condition, conditionsOf, type Filter, valuesNamed } from './syntax';
export { asksOnlyForTopics, topicsCovering } from './topics';
