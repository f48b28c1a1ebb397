export function printRow(...cells: (string | number)[]): void {
  console.log(`| ${cells.join(" | ")} |`);
}

export function printHead(...names: string[]): void {
  printRow(...names);
  console.log(`|${"---|".repeat(names.length)}`);
}
