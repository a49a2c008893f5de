export { Candidate } from './match';
export { parseFilter } from './parser';
export { allOf, anyOf, type Filter } from './syntax';
export { asksOnlyForTopics, topicsCovering, topicsNamed } from './topics';
