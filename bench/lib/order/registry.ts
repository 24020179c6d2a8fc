// A made-up registry: who runs its endpoints, and how often each of them changes.
import { DAY } from "@mcp-trust/core";

const CHANGING_DAILY = 0.08;
const BY_THE_TWO = 2 / 3;
const ALONE = 0.4;
const LARGEST_OTHER = 2000;

export interface Assumptions {
  /** The share of the endpoints that each of the two operators has. */
  eachOfTwo: number;
  /** Whether one of the two has a single host. Otherwise both have a host for each endpoint. */
  hasGateway: boolean;
  /** Of the other operators' changes, `changes` fall on `endpoints` of their endpoints. */
  recurring: { changes: number; endpoints: number };
}

export interface Operator {
  /** Its endpoints are numbered from here. */
  first: number;
  size: number;
  hasOneHost: boolean;
}

export interface Registry {
  /** The two come first. */
  operators: Operator[];
  /** For each endpoint, the chance that it changes on a given day. */
  chances: Float64Array;
}

/** Numbers from 0 to 1 that repeat with the seed (Park and Miller's generator). */
export function seeded(seed: number): () => number {
  let state = seed;
  return () => {
    state = (state * 48_271) % 2_147_483_647;
    return state / 2_147_483_647;
  };
}

export function makeRegistry(endpoints: number, { eachOfTwo, hasGateway, recurring }: Assumptions): Registry {
  const random = seeded(19_937);
  const large = Math.round(eachOfTwo * endpoints);
  const others = endpoints - 2 * large;
  const operators: Operator[] = [
    { first: 0, size: large, hasOneHost: hasGateway },
    { first: large, size: large, hasOneHost: false },
  ];
  for (let first = 2 * large; first < endpoints; ) {
    const drawn = first < 2 * large + ALONE * others ? 1 : Math.min(LARGEST_OTHER, Math.floor(2 / random()));
    const size = Math.min(drawn, endpoints - first);
    operators.push({ first, size, hasOneHost: random() < 0.5 });
    first += size;
  }
  const ofTwo = (CHANGING_DAILY * BY_THE_TWO) / (2 * eachOfTwo);
  const ofOthers = (CHANGING_DAILY * (1 - BY_THE_TWO) * endpoints) / others;
  const often = (ofOthers * recurring.changes) / recurring.endpoints;
  const seldom = (ofOthers * (1 - recurring.changes)) / (1 - recurring.endpoints);
  const chances = new Float64Array(endpoints).map((_, endpoint) =>
    endpoint < 2 * large ? ofTwo : random() < recurring.endpoints ? often : seldom,
  );
  return { operators, chances };
}

/** When an endpoint next changes, on a later day than that of `last`. */
export function nextChange(last: number, chance: number, random: () => number): number {
  const quietDays = Math.floor(Math.log(random()) / Math.log(1 - chance));
  return (Math.floor(last / DAY) + 1 + quietDays + random()) * DAY;
}
