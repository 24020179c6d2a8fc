// The one reader of what a person or an agent pastes. An export's search bundles it, so it needs nothing of Node.
export {
  addressesIn,
  addressesOf,
  type Pasted,
  type PastedUrl,
  pastedUrl,
  readPasted,
  urlIn,
} from "./read.ts";
export { roleOf, type UrlRole } from "./role.ts";
