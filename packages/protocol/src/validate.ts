import { createRequire } from "node:module";
import type { Ajv, ErrorObject } from "ajv";
import type { JsonObject } from "./json.js";
import { quote } from "./text.js";

export interface Violation {
  /** The top-level member at fault. */
  member: string;
  /** A JSON Pointer from that member to the value at fault. */
  path: string;
  /** What follows the value's name in a sentence: "is missing", "must be array". */
  problem: string;
}

interface ObjectSchema {
  required: readonly string[];
  properties: JsonObject;
}

/**
 * Gives the first violation in each top-level member. Asking ajv for all errors would cost an object for each item of a
 * list of millions.
 */
export function createValidator(schema: ObjectSchema): (value: JsonObject) => Violation[] {
  let ajv: Ajv | undefined;
  const firstError = (member: string, value: unknown): ErrorObject | undefined => {
    ajv ??= loadAjv();
    const validate = ajv.compile(schema.properties[member] as JsonObject);
    return validate(value) ? undefined : validate.errors?.[0];
  };
  const members = Object.keys(schema.properties);
  return (value) => {
    const violations: Violation[] = [];
    for (const member of members) {
      const error = value[member] === undefined ? undefined : firstError(member, value[member]);
      if (error) violations.push({ member, path: error.instancePath, problem: problemOf(error) });
      else if (value[member] === undefined && schema.required.includes(member)) {
        violations.push({ member, path: "", problem: "is missing" });
      }
    }
    return violations;
  };
}

/** On first use, since commands that read no entry should not pay for it. Ajv caches what it compiles. */
function loadAjv(): Ajv {
  const require = createRequire(import.meta.url);
  const { Ajv } = require("ajv") as typeof import("ajv");
  const addFormats = require("ajv-formats") as (ajv: Ajv) => Ajv;
  return addFormats(new Ajv({ allowUnionTypes: true, validateSchema: false }));
}

function problemOf({ keyword, params, message = "is not valid" }: ErrorObject): string {
  if (keyword === "enum") return `must be one of ${params.allowedValues.join(", ")}`;
  if (keyword === "const") return `must be ${quote(params.allowedValue)}`;
  if (keyword === "additionalProperties") return `has the unknown member ${quote(params.additionalProperty)}`;
  return message;
}
