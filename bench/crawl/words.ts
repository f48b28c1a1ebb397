const SYLLABLES = ["ba", "ko", "mi", "tur", "len", "sa", "vo", "rik", "du", "pel", "no", "zar"];
const VOCABULARY = 20_000;

/** Seeded sentences of made-up words, a few of them common and most of them rare, as in real text. */
export function sentenceMaker(seed: number): (words: number) => string {
  let state = seed;
  const word = (): string => {
    state = (Math.imul(state, 1_664_525) + 1_013_904_223) >>> 0;
    const rank = Math.floor(20 * (VOCABULARY / 20) ** (state / 2 ** 32));
    return [...rank.toString(SYLLABLES.length)]
      .map((digit) => SYLLABLES[Number.parseInt(digit, SYLLABLES.length)])
      .join("");
  };
  return (words) => Array.from({ length: words }, word).join(" ");
}
