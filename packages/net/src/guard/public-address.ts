import ipaddr from "ipaddr.js";

// Outside this block ipaddr.js calls unassigned addresses unicast, `::7f00:1` among them.
const GLOBAL_UNICAST = ipaddr.IPv6.parseCIDR("2000::/3");
const NAT64 = ipaddr.IPv6.parseCIDR("64:ff9b::/96");

export function isPublicAddress(text: string): boolean {
  const address = ipaddr.process(text);
  if (address instanceof ipaddr.IPv4) return address.range() === "unicast";
  // An IPv6-only network reaches every IPv4 host through this prefix, so the address inside decides.
  if (address.match(NAT64)) return isPublicAddress(address.toByteArray().slice(12).join("."));
  return address.match(GLOBAL_UNICAST) && address.range() === "unicast";
}
