import { defineConfig } from "drizzle-kit";

export default defineConfig({
  dialect: "postgresql",
  casing: "snake_case",
  schema: "packages/store/src/**/schema.ts",
  out: "migrations",
});
