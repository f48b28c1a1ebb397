/** English words that carry no subject. `us`, `it` and `who` are found again when written in capitals. */
export const STOP_WORDS: ReadonlySet<string> = new Set(
  `a about above after again against all also am an and any are as at be because been before being below between both
  but by can cannot could did do does doing during each either else etc few for from further had has have having he
  hello her here hers herself hey hi him himself his how however i if in into is it its itself just kindly let me might
  more most much must my myself no nor not of on once only onto or other our ours ourselves own per please same shall
  she should so some such than thank thanks that the their theirs them themselves then there these they this those
  through to too until upon us very via was we were what when where whether which while who whom whose why will with
  within would you your yours yourself yourselves`.split(/\s+/),
);
