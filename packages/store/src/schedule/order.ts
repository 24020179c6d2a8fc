/** The time that an endpoint has been due counts this many times if it changed lately. */
export const CHANGED_WEIGHT = 3;
