// Searches at a steady pace until its input ends, then prints the p95 in milliseconds. It is a process of its own, so
// that the publishers' server cannot delay its clock. Usage: search-client.js URL SEED
import { setTimeout } from "node:timers/promises";
import { Client } from "undici";
import { sentenceMaker } from "./words.js";

const PAUSE_MS = 5;
const QUERY_WORDS = 7;

const [url = "", seed] = process.argv.slice(2);
const client = new Client(url);
const sentence = sentenceMaker(Number(seed));
const times: number[] = [];

process.stdin.resume();
while (!process.stdin.readableEnded) {
  const body = JSON.stringify({ query: { text: sentence(QUERY_WORDS) } });
  const started = performance.now();
  const response = await client.request({
    method: "POST",
    path: "/search",
    headers: { "content-type": "application/json" },
    body,
  });
  const text = await response.body.text();
  times.push(performance.now() - started);
  if (!text.includes('"identifier"')) throw new Error(`A search found nothing, so its time means nothing: ${text}`);
  await setTimeout(PAUSE_MS);
}
await client.close();
console.log(times.sort((one, other) => one - other)[Math.floor(times.length * 0.95)]);
