export class BudgetSpent extends Error {}

/**
 * References can make a small schema stand for an enormous one, and every difference repeats the
 * names above it. Work and output are paid for here, about one unit a character.
 */
export class Budget {
  #left: number;

  constructor(inputLength: number) {
    this.#left = 8 * inputLength + 8192;
  }

  spend(units: number): void {
    this.#left -= units;
    if (this.#left < 0) throw new BudgetSpent();
  }
}
