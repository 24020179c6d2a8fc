// Finds the work at the head of each lane of order.ts. The limits are enforced by claims.ts.
import { PROBES_PER_OPERATOR } from "@mcp-trust/core/operator";
import type { Queries } from "../db/database.ts";
import { LARGE_HOST } from "../db/schema.ts";
import { type Lane, Lanes } from "./order.ts";
import {
  BACK_OFF_SHIFT,
  BACKED_OFF_DUE_BEFORE,
  CHANGED_LATE_BEFORE,
  DUE_BEFORE,
  hasDueWork,
  INTERVAL,
  IS_DUE,
  NOW,
  type Pace,
  paceValues,
  READY_AT,
  SPACING,
  weighted,
} from "./schedule.ts";

interface Candidate {
  host: string;
  operator: string;
  lane: Lane;
  /** The probes that its operator has in flight or on their way. */
  running: number;
  /** Whether it has been due for a whole interval. */
  isLate: boolean;
  /** Whether it has its place in this lane only while something is late. */
  onlyIfBehind: boolean;
}

/** The rows that are read of each lane. The scheduler asks again if they do not fill its slots. */
const LOOK_AHEAD = 10;

/** The hosts that are claimed, or that this scheduler has handed out ($4), and their operators. */
const TAKEN = `
  taken as materialized (
    select name, (select operator from hosts where hosts.name = given.name) from (
      select unnest((select $4::text[])) union select host from slots where host is not null and expires_at > ${NOW}
    ) given (name)
  ),
  busy as materialized (select operator, count(*)::int as running from taken where operator is not null group by 1)`;
const IS_UNTAKEN = "h.name not in (select name from taken)";
const IS_READY = `${READY_AT} <= ${NOW} and ${IS_UNTAKEN}`;
const IS_IDLE = `o.paused_until <= ${NOW} and o.name not in (select operator from busy)`;

/** A kind of work, which is read in the order of an index. */
interface Work {
  isNew: boolean;
  isDue: string;
  order: string;
  /** Sets the kinds in order among each other. */
  since: string;
}

/** The due work of hosts or of operators. With `overdueBy`, only what has been due for that long. */
function kindsOfWork(row: "h" | "o", overdueBy?: string): Work[] {
  const less = overdueBy ? ` - ${overdueBy}` : "";
  const [untried, known, backedOff] = [
    `${row}.new_since`,
    `${row}.oldest_attempt`,
    `${row}.oldest_backed_off`,
  ];
  return [
    { isNew: true, isDue: `${untried} is not null`, order: untried, since: untried },
    { isNew: false, isDue: `${known} <= ${DUE_BEFORE}${less}`, order: known, since: known },
    {
      isNew: false,
      isDue: `${backedOff} <= ${BACKED_OFF_DUE_BEFORE}${less}`,
      order: backedOff,
      since: `${backedOff} + ${BACK_OFF_SHIFT}`,
    },
  ];
}

function lateWork(row: "h" | "o"): Work[] {
  return kindsOfWork(row, `(select ${INTERVAL})`).filter(({ isNew }) => !isNew);
}

function changedWork(row: "h" | "o"): Work {
  const order = `${row}.oldest_changed`;
  return { isNew: false, isDue: `${order} <= ${CHANGED_LATE_BEFORE}`, order, since: weighted(order) };
}

/** The due hosts of the operator `o` that meet `condition`: up to `limit` for each kind of work. */
function dueHostsOfOperator(condition: string, limit: number, kinds = kindsOfWork("h")): string {
  const read = kinds.map(
    ({ isNew, isDue, order, since }) =>
      `(select h.name, ${isNew} as is_new, ${since} as since, ${READY_AT} as ready_at from hosts h
        where h.operator = o.name and ${isDue} and ${condition} order by ${order} limit ${limit})`,
  );
  return `(${read.join(" union all ")})`;
}

/** An operator's new and known endpoints take turns. Among either, the one that has waited longest goes. */
function nextHost(kinds: Work[]): string {
  return `lateral (select name, since from ${dueHostsOfOperator(IS_READY, 1, kinds)} firsts
    order by is_new = o.last_was_new, since limit 1) h`;
}

const NEXT_HOST = nextHost(kindsOfWork("h"));

const SAMPLE = `endpoints e join hosts h on h.name = e.host join operators o on o.name = h.operator
  where e.sampled and ${IS_DUE}`;

interface Source {
  lane: Lane;
  /** Gives an operator `o` and its host `h`. */
  from: string;
  order: string;
  /** Sets the sources of one lane in order, where `order` cannot. */
  since?: string;
  onlyIfBehind?: boolean;
}

/** Where the operators with no probe in flight wait. */
const IDLE_SOURCES: Source[] = [
  {
    lane: "large",
    from: `hosts h, lateral (select * from operators where name = h.operator offset 0) o
      where h.size >= ${LARGE_HOST} and ${hasDueWork("h")} and ${IS_READY}`,
    // A head start, by the time that its spacing needs.
    order: `h.started_at - h.size * ${SPACING}`,
  },
  ...kindsOfWork("o").map(({ isNew, isDue, order, since }): Source => {
    const from = `operators o, ${NEXT_HOST} where o.queued_at is null and ${isDue}`;
    return { lane: isNew ? "new" : "due", from, order, since };
  }),
  { lane: "backlog", from: `operators o, ${NEXT_HOST} where o.queued_at is not null`, order: "o.queued_at" },
  {
    lane: "changed",
    from: `operators o, ${nextHost([changedWork("h")])} where ${changedWork("o").isDue}`,
    order: changedWork("o").order,
    since: "h.since",
  },
];

/** What lets an operator pass the rest of the backlog. One that is not in it is found late in `due`. */
const PASSING_SOURCES: Source[] = [
  ...lateWork("o").map(({ isDue, order }, kind): Source => {
    const host = nextHost(lateWork("h").slice(kind, kind + 1));
    return {
      lane: "late",
      from: `operators o, ${host} where o.queued_at is not null and ${isDue}`,
      order,
      since: "h.since",
    };
  }),
  {
    lane: "new",
    from: `operators o, ${NEXT_HOST} where o.queued_at is not null and o.new_since is not null`,
    order: "o.queued_at",
    onlyIfBehind: true,
  },
];

/** A crawl has no `late` lane: it probes each endpoint once in any order, and ends soonest without. */
function candidatesStatement(scope: "sample" | "crawl" | "endless"): string {
  const read = (
    { lane, from, order, since = order, onlyIfBehind = false }: Source,
    running: string,
  ): string => {
    const rows = `(select h.name as host, o.name as operator, '${lane}' as lane, ${running} as running,
        ${since} as since, ${onlyIfBehind} as "onlyIfBehind"
      from ${from} order by ${order} limit ${LOOK_AHEAD})`;
    // A lane with one row to an operator need give no more than there are free slots ($5). The plan is
    // made for the inner limit, which Postgres can see.
    const isCut = lane === "new" || lane === "backlog" || (lane === "due" && scope === "crawl");
    return isCut ? `(select * from ${rows} lane limit (select $5::int))` : rows;
  };
  const hasRoom = (running: string): string =>
    `${running} < ${PROBES_PER_OPERATOR} and o.paused_until <= ${NOW}`;
  const ofSample = "coalesce((select running from busy where operator = o.name), 0)";
  const busyOperators = `busy, lateral (select * from operators where name = busy.operator offset 0) o,
    ${nextHost([...kindsOfWork("h"), changedWork("h")])}`;
  const isLate = scope === "endless" ? `since <= ${DUE_BEFORE} - ${INTERVAL}` : "false";
  const inOrder = (rows: string): string =>
    `select host, operator, lane, running, ${isLate} as "isLate", "onlyIfBehind"
     from (${rows}) ready order by running, since`;
  if (scope === "sample") {
    const from = `${SAMPLE} and ${IS_READY} and ${hasRoom(ofSample)}`;
    return `with ${TAKEN} ${inOrder(read({ lane: "due", from, order: "e.attempted_at" }, ofSample))}`;
  }
  const idle = (scope === "endless" ? [...IDLE_SOURCES, ...PASSING_SOURCES] : IDLE_SOURCES).map((source) =>
    read({ ...source, from: `${source.from} and ${IS_IDLE}` }, "0"),
  );
  const busy = read(
    {
      lane: "backlog",
      from: `${busyOperators} where ${hasRoom("running")}`,
      order: "running, o.queued_at",
      since: "o.queued_at",
    },
    "running",
  );
  // Busy operators get only the slots that idle ones leave, so mostly they need not be read.
  const hasSlotsLeft = `(select count(distinct operator) < $5::int from idle where not "onlyIfBehind")`;
  return `with ${TAKEN}, idle as materialized (${idle.join(" union all ")})
    ${inOrder(`select * from idle union all select * from ${busy} more where ${hasSlotsLeft}`)}`;
}

const CANDIDATES = {
  sample: candidatesStatement("sample"),
  crawl: candidatesStatement("crawl"),
  endless: candidatesStatement("endless"),
};

/**
 * Completes the lanes of an index that is behind. An operator keeps only the earlier of its places in
 * `changed` and `late`, or one of those lanes could take all its turns.
 */
function withLateWork(found: Candidate[]): Candidate[] {
  const all = found.flatMap((one): Candidate[] =>
    one.lane === "due" && one.isLate ? [one, { ...one, lane: "late" }] : [one],
  );
  if (!all.some(({ lane }) => lane === "late")) return all.filter(({ onlyIfBehind }) => !onlyIfBehind);
  const overdue = all.filter(({ lane }) => lane === "changed" || lane === "late");
  return all.filter(
    (one) => !overdue.includes(one) || one === overdue.find(({ operator }) => operator === one.operator),
  );
}

/** Chooses the hosts to probe next. It reads a few rows of each lane, whatever the size of the index. */
export class WorkChooser {
  readonly #db: Queries;
  readonly #pace: Pace;
  /** The lane that each host in the runner's hands was taken from. */
  #handedOut = new Map<string, Lane>();
  readonly #lanes = new Lanes();

  constructor(db: Queries, pace: Pace) {
    this.#db = db;
    this.#pace = pace;
  }

  /** Up to `limit` hosts that may be probed now, one to an operator. The runner still has those in `held`. */
  async next(limit: number, held: string[]): Promise<string[]> {
    this.#handedOut = new Map([...this.#handedOut].filter(([host]) => held.includes(host)));
    const { sampleOnly, asOf } = this.#pace;
    const statement = CANDIDATES[sampleOnly ? "sample" : asOf === null ? "endless" : "crawl"];
    const values = [...paceValues(this.#pace), held, ...(sampleOnly ? [] : [limit])];
    let candidates = withLateWork(await this.#db.prepared<Candidate>(statement, values));
    const chosen: string[] = [];
    while (chosen.length < limit) {
      const best = this.#best(candidates);
      if (!best) break;
      chosen.push(best.host);
      this.#handedOut.set(best.host, best.lane);
      candidates = candidates.filter(({ operator }) => operator !== best.operator);
    }
    return chosen;
  }

  /** The operator with the fewest probes running, then the lane whose turn it is, then the longest wait. */
  #best(candidates: Candidate[]): Candidate | undefined {
    const leastBusy = candidates.filter(({ running }) => running === candidates[0]?.running);
    const served = this.#lanes.serve(
      leastBusy.map(({ lane }) => lane),
      (lane) => [...this.#handedOut.values()].filter((one) => one === lane).length,
    );
    return leastBusy.find(({ lane }) => lane === served);
  }
}

export interface Outlook {
  /** Until a due host may be probed; null when there is none, or all wait for a probe to end. */
  nextInMs: number | null;
  /** Whether anything is due, apart from what is paused for longer than the caller will wait. */
  hasWork: boolean;
  /** The age of the oldest probe in flight anywhere; null when there is none. */
  oldestClaimMs: number | null;
}

function outlookStatement(sampleOnly: boolean): string {
  const isAwaited = (row: string): string =>
    `${row}.paused_until <= ${NOW} + (select $5::float8 * interval '1ms')`;
  const ofOperators = ({ isDue, order }: { isDue: string; order: string }): string =>
    `(select h.name, o.name as operator, greatest(h.ready_at, o.paused_until) as ready_at
      from operators o, lateral ${dueHostsOfOperator(isAwaited("h"), LOOK_AHEAD)} h
      where ${isDue} and ${isAwaited("o")} order by ${order} limit ${10 * LOOK_AHEAD})`;
  const waiting = [
    ...kindsOfWork("o").map(({ isDue, order }) => ({ isDue: `o.queued_at is null and ${isDue}`, order })),
    { isDue: "o.queued_at is not null", order: "o.queued_at" },
  ];
  const due = sampleOnly
    ? `select h.name, o.name as operator, greatest(${READY_AT}, o.paused_until) as ready_at
       from ${SAMPLE} and ${isAwaited("h")} and ${isAwaited("o")}`
    : waiting.map(ofOperators).join(" union all ");
  const hasRoom = `h.operator not in (select operator from busy where running >= ${PROBES_PER_OPERATOR})`;
  return `with ${TAKEN}
    select count(*) > 0 as "hasWork",
      1000 * extract(epoch from min(ready_at) filter (where ${IS_UNTAKEN} and ${hasRoom}) - ${NOW})::float8 as "nextInMs",
      (select 1000 * extract(epoch from ${NOW} - min(claimed_at))::float8
        from slots where expires_at > ${NOW}) as "oldestClaimMs"
    from (${due}) h`;
}

const OUTLOOKS = { all: outlookStatement(false), sample: outlookStatement(true) };

/** For when too few hosts were ready. The operators with due work are then all waiting, so there are few to read. */
export async function outlook(db: Queries, pace: Pace, held: string[], patienceMs: number): Promise<Outlook> {
  const [row] = await db.prepared<Outlook>(pace.sampleOnly ? OUTLOOKS.sample : OUTLOOKS.all, [
    ...paceValues(pace),
    held,
    patienceMs,
  ]);
  return row ?? { hasWork: false, nextInMs: null, oldestClaimMs: null };
}
