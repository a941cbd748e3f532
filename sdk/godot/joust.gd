extends "res://addons/kibitz/game.gd"
## Joust: spend energy on cards from a hidden hand, and unhorse the other knight.
##
## Change it into your own game, and run `kibitz check` and `kibitz playtest` on it as you go.


class Knight:
	var health: int
	var hand: Array[String]
	var armor: int
	var energy := 2


## The state: everything that changes during a game.
class Table:
	var knights: Array[Knight]
	var deck: Array[String]
	var turn := 0


# Each exported variable is a rule number, which you can change for one run:
# --set cards.Jab.damage=3
@export var health := 14
@export var turns := 40
@export var cards: Dictionary[String, Dictionary] = {
	"Jab": {"cost": 1, "damage": 2, "die": 0, "armor": 0},
	"Charge": {"cost": 4, "damage": 7, "die": 0, "armor": 0},
	"Gamble": {"cost": 2, "damage": 0, "die": 6, "armor": 0},
	"Guard": {"cost": 1, "damage": 0, "die": 0, "armor": 3},
}


## The first state. All chance must come from [param rng].
func setup(rng: Rng) -> Table:
	var state := Table.new()
	for name in cards:
		state.deck.append_array([name, name, name, name, name])
	rng.shuffle(state.deck)
	for seat in players:
		var knight := Knight.new()
		knight.health = health
		knight.armor = seat  # the second knight has some, to make up for going second
		for _card in 3:
			knight.hand.append(state.deck.pop_back())
		state.knights.append(knight)
	return state


## What this player may do now. Every player is asked, so one of them gets an empty list.
func actions(state: Table, player: int) -> Array:
	if player != state.turn % 2:
		return []
	var knight := state.knights[player]
	var allowed := ["rest"]
	for name in knight.hand:
		if cards[name].cost <= knight.energy and name not in allowed:
			allowed.append(name)
	return allowed


## Carry out one action, and return the state.
func apply(state: Table, player: int, action: String, rng: Rng) -> Table:
	var knight := state.knights[player]
	var rival := state.knights[1 - player]
	state.turn += 1
	if action == "rest":
		knight.energy += 3
		return state
	var card := cards[action]
	var damage: int = card.damage + (rng.randint(1, card.die) if card.die > 0 else 0)
	var blocked := mini(damage, rival.armor)
	rival.armor -= blocked
	rival.health -= damage - blocked
	knight.armor += card.armor
	knight.energy -= card.cost
	knight.hand[knight.hand.find(action)] = state.deck.pop_back()
	state.deck.push_front(action)
	return state


## Null while the game goes on, then a score for each seat: 1 to win, 0 to lose.
func outcome(state: Table) -> Variant:
	var first := state.knights[0].health
	var second := state.knights[1].health
	if mini(first, second) > 0 and state.turn < turns:
		return null
	return [0.5, 0.5] if first == second else [1, 0] if first > second else [0, 1]


# Those four methods are enough. The rest are optional.


## Mix up what this player cannot see, so that bots cannot cheat.
func redeal(state: Table, player: int, rng: Rng) -> Table:
	rng.shuffle_together([state.knights[1 - player].hand, state.deck])
	return state


## Name the content that an action uses, and the playtest will count and weigh it.
func tags(_state: Table, _player: int, action: String) -> Array:
	return [] if action == "rest" else ["card:" + action]


## All the content that should come up. The playtest reports any that never does.
func catalog() -> Array:
	return cards.keys().map(func(name: String) -> String: return "card:" + name)


## What a CPU opponent may care about. A personality says how much.
func features(state: Table, player: int) -> Dictionary:
	var knight := state.knights[player]
	return {"health": knight.health, "armor": knight.armor, "energy": knight.energy}


func progress(state: Table) -> float:
	return float(state.turn) / turns


func show(state: Table, player: int) -> String:
	var own := state.knights[player]
	var rival := state.knights[1 - player]
	return "You: %s. Rival: %s. Hand: %s." % [_status(own), _status(rival), ", ".join(own.hand)]


func _status(knight: Knight) -> String:
	return "%d health, %d armor, %d energy" % [knight.health, knight.armor, knight.energy]
