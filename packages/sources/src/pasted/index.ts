// The one reader of what a person or an agent pastes. An export's search bundles it, so it needs nothing of Node.
export { type Pasted, type PastedUrl, pastedUrl, readPasted } from "./read.ts";
export { closestUrls, differenceOf, looseUrl } from "./spellings.ts";
