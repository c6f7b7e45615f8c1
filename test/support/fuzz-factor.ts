/** `FUZZ=50 npm test` makes the random tests try fifty times as many inputs. */
export const FACTOR = Number(process.env.FUZZ ?? 1);
