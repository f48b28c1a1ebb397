import type { JsonObject } from "#protocol/json";

const text = { type: "string" };
const name = { ...text, minLength: 1 };
const uuid = { ...text, format: "uuid" };

function listOf(items: JsonObject, minItems = 0): JsonObject {
  return { type: "array", items, minItems };
}

function closed(
  required: string[],
  properties: JsonObject,
): { required: string[]; properties: JsonObject } & JsonObject {
  return { type: "object", required, properties, additionalProperties: false };
}

const capability = closed(["id", "name"], {
  id: { ...text, pattern: "^[a-z0-9][a-z0-9_.-]*$" },
  name,
  description: text,
  tags: listOf(text),
  input_modes: listOf(text),
  output_modes: listOf(text),
});

const metaModel = closed(["product_id"], {
  product_id: uuid,
  model_instance_id: uuid,
  layers: listOf({ ...text, pattern: "^b[0-9]+[.][0-9]{3}$" }),
});

/** A listing in the Orkestron Agent Protocol, version 0.1.0. */
export const ORKESTRON_SCHEMA = closed(["protocol_version", "name", "capabilities", "work_modes", "runtime"], {
  protocol_version: { const: "0.1.0" },
  name,
  description: text,
  capabilities: listOf(capability, 1),
  work_modes: listOf({ enum: ["contract-based", "process-based"] }, 1),
  runtime: closed(["binding", "endpoint"], { binding: { enum: ["a2a", "mcp", "hosted"] }, endpoint: text }),
  meta_models: listOf(metaModel),
  sla: closed([], { response_time: text, availability: text }),
  pricing: closed(["scheme"], {
    scheme: { enum: ["fixed", "hourly", "value_based", "bid"] },
    amount: { type: "number", minimum: 0 },
    currency: text,
  }),
});
