export const SECOND = 1000;
export const MINUTE = 60 * SECOND;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;

/** Milliseconds since 1970. Passed in wherever time matters, so that a test can run weeks in a moment. */
export type Clock = () => number;
