import { expect, test } from "vitest";
import { MINUTE } from "#protocol/time";
import { createChecker } from "#server/pages/site/checker";

const visitor = (client = "one") => ({ client, operator: false });
const OPERATOR = { client: "one", operator: true };

function heldChecks() {
  const started = [];
  const check = (source, asker) => new Promise((resolve, reject) => started.push({ source, asker, resolve, reject }));
  return { started, check: createChecker({ check, now: () => 0 }) };
}

test("a client gets ten checks, and more as time passes; the operator is not counted", async () => {
  let time = 0;
  const check = createChecker({ check: async (source) => source, now: () => time });
  for (let count = 0; count < 10; count++) await check(`d${count}.example`, visitor());
  expect(() => check("a.example", visitor())).toThrow(/too many checks/);
  expect(await check("a.example", visitor("two"))).toBe("a.example");
  expect(await check("a.example", OPERATOR)).toBe("a.example");
  time += MINUTE;
  expect(await check("a.example", visitor())).toBe("a.example");
});

test("many clients together cannot keep checking one domain", async () => {
  const check = createChecker({ check: async (source) => source, now: () => 0 });
  for (let count = 0; count < 20; count++) await check("a.example", visitor(`client ${count}`));
  expect(() => check("a.example", visitor("late"))).toThrow(/checks of this domain/);
});

test("three checks run at once, and one that fails gives up its place", async () => {
  const { started, check } = heldChecks();
  const [first] = ["a", "b", "c"].map((name) => check(`${name}.example`, visitor()));
  expect(() => check("d.example", visitor())).toThrow(/other checks are running/);
  started[0].reject(new Error("broken"));
  await expect(first).rejects.toThrow("broken");
  check("d.example", visitor());
  expect(started.map(({ source }) => source)).toEqual(["a.example", "b.example", "c.example", "d.example"]);
});

test("visitors share a running check, but never the operator's", () => {
  const { started, check } = heldChecks();
  check("a.example", OPERATOR);
  expect(check("a.example", visitor("one"))).toBe(check("a.example", visitor("two")));
  expect(started.map(({ asker }) => asker)).toEqual(["operator", "anonymous"]);
});
