// undici's entry point loads all of it and replaces the process's global dispatcher, so we import
// single files. They are no public interface, which is why package.json names one exact version.
declare module "undici/lib/dispatcher/client.js" {
  export { Client as default } from "undici";
}

declare module "undici/lib/core/symbols.js" {
  export const kHTTP2Session: symbol;
}
