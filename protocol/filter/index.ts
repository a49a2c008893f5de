export { Candidate } from './match';
export { parseFilter } from './parser';
export { allOf, anyOf, type Filter, valuesNamed } from './syntax';
export { asksOnlyForTopics, topicsCovering } from './topics';
