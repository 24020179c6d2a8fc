// The package's /validate entry point.
import type { ValidateCard } from "./report.ts";
import { validateCard } from "./validation/validate.ts";

export { validateCard };
export const cardValidator = (): ValidateCard => validateCard;
