"""An engine written from docs/protocol.md alone, with no optional call. An argument breaks it."""

import json
import sys

flaw = sys.argv[1] if sys.argv[1:] else None
states = {}


def value_of(call):
    match call:
        case {"call": "setup", "state": handle, "rng": rng}:
            states[handle] = {"sticks": 7, "turn": 0}
            return rng
        case {"call": "apply", "state": handle, "seat": seat, "action": action, "rng": rng}:
            states[handle] = {"sticks": states[handle]["sticks"] - int(action), "turn": 1 - seat}
            return "nonsense" if flaw == "rng" else rng
        case {"call": "look", "state": handle}:
            sticks, turn = states[handle].values()
            if sticks == 0:
                return {"outcome": [turn, 1 - turn]}
            takes = [str(count) for count in (1, 2) if count <= sticks]
            return {"actions": [takes if seat == turn else [] for seat in (0, 1)]}
        case {"call": "free", "states": handles}:
            for handle in handles:
                states.pop(handle, None)
        case {"call": "count"}:
            return len(states)
    return None


print("Nim 1.0, a banner")
if flaw == "start":
    sys.exit("no sticks in stock")
hello = {"protocol": "kibitz", "version": 2 if flaw == "version" else 1, "name": "Nim"}
print(json.dumps(hello | {"players": 2, "methods": ["setup"]}), flush=True)
for line in sys.stdin:
    replies = [{"value": value_of(call)} for call in json.loads(line)["calls"]]
    text = json.dumps({"replies": replies * (2 if flaw == "count" else 1)})
    padding = " " * (1 << 24) if flaw == "oversized" else ""
    print(text[:-3] if flaw == "malformed" else padding + text, flush=True)
