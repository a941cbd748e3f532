extends RefCounted
## The lots of one game, which weigh its cards. It draws exactly as Kibitz's own `Lots` does.

const _Game := preload("game.gd")
const _Rng := preload("rng.gd")

enum { _PLAYED, _PICKED, _BUILT }
enum { _FREE, _TAKE, _NEVER }

const _EVEN := 0.5
const _MOST_BY_LOT := 0.65

static var _word := RegEx.create_from_string(r"\p{L}+")


## One side's card, as it can be had in one way.
class _Card:
	var tag: String
	var side: int
	var way: int
	## Once it is drawn.
	var lot := {}
	var banned := false
	var lapses := false
	var always := false


var _game: _Game
var _plan: Dictionary
var _dice := _Rng.new()
var _cards: Dictionary[Array, _Card] = {}
## The cards of each action that has come up, by its side, text and tags.
var _known: Dictionary[Array, Array] = {}

# The decision in hand
var _offered: Array[Array]
var _ask: Callable
var _at: int
var _forecast: float


func _init(game: _Game, plan: Dictionary) -> void:
	_game = game
	_plan = plan
	_dice.set_words(plan.dice)
	for lot: Dictionary in plan.drawn:
		_card(lot.tag, lot.side, lot.way).lot = lot


func drawn() -> Array:
	var lots := _cards.values().map(func(card: _Card) -> Dictionary: return card.lot)
	return lots.filter(func(lot: Dictionary) -> bool: return not lot.is_empty())


## The seat's action, after [param at] others in the game. Given some of the options' places,
## [param ask] returns the one that the player takes, and the score that it expects.
func choose(state: Variant, seat: int, options: Array, at: int, ask: Callable) -> Variant:
	var all := range(options.size())
	var answer: Array = ask.call(all)
	var counts := _count_cards(state, seat, options)
	_ask = ask
	_at = at
	_forecast = answer[1]
	var fresh := counts.keys().filter(func(card: _Card) -> bool: return card.lot.is_empty())
	for card: _Card in fresh:
		if card.way == _PLAYED:
			_draw_ban(card)
	var places := all.filter(func(place: int) -> bool: return not _any(place, &"banned"))
	places = places if places else all
	var due := places.filter(_any.bind(&"always"))
	var chosen: int = answer[0] if answer[0] in (due if due else places) else _best(due if due else places)
	var is_pick := func(card: _Card) -> bool:
		return card.way == _PICKED and _weight(card) > 0 and not _with(card, places, true).is_empty()
	var picks := [] if due else fresh.filter(is_pick)
	if picks:
		chosen = _draw_pick(picks, places, chosen)
	for card: _Card in _offered[chosen]:
		if card.banned:
			card.lot.lifted += 1
	for card in counts:
		if card.lot:
			card.lot.chances += float(counts[card]) / options.size()
			card.lot.uses += int(card in _offered[answer[0] if card.way == _PICKED else chosen])
			if card in _offered[chosen] and card.lot.held_at < 0:
				card.lot.held_at = at
	return options[chosen]


## Note each action's cards. Returns how many actions have each card that the seat could avoid.
func _count_cards(state: Variant, seat: int, options: Array) -> Dictionary[_Card, int]:
	var counts: Dictionary[_Card, int] = {}
	_offered = []
	for action: Variant in options:
		var tags := [] if action == null else _game.tags(state, seat, action)
		var key := [_plan.sides[seat], _game.describe(state, seat, action) if tags else "", tags]
		if key not in _known:
			_known[key] = _cards_of(key[0], key[1], tags)
		_offered.append(_known[key])
		for card: _Card in _known[key]:
			counts[card] = counts.get(card, 0) + 1
	for card: _Card in counts.keys():
		if counts[card] == options.size():
			counts.erase(card)
	return counts


func _cards_of(side: int, text: String, tags: Array) -> Array:
	var cards := []
	var sorted := tags.map(func(tag: Variant) -> String: return str(tag))
	sorted.sort()
	for tag: String in sorted.filter(func(tag: String) -> bool: return tag.find(":") > 0):
		var words := _kind(tag.to_lower(), text.to_lower())
		var kind := " ".join(words)
		var is_pick: bool = kind in _plan.picks or words.any(_plan.picking.has)
		var card := _card(tag, side, _PICKED if is_pick else _BUILT if tag in _plan.built else _PLAYED)
		card.lapses = card.lapses or kind in _plan.lapsing
		if card not in cards:
			cards.append(card)
	return cards


## The tag's group, and the words before the card's name, as in "card take".
static func _kind(tag: String, text: String) -> Array:
	var name := tag.substr(tag.find(":") + 1)
	var at := text.find(name if name else ":")
	var found := _word.search_all(text if at < 0 else text.left(at)).slice(0, 4)
	if found.is_empty() and at >= 0:
		found = _word.search_all(text.substr(at + maxi(name.length(), 1))).slice(0, 1)
	return [tag.get_slice(":", 0)] + found.map(func(word: RegExMatch) -> String: return word.get_string())


func _card(tag: String, side: int, way: int) -> _Card:
	if [tag, side, way] not in _cards:
		var card := _Card.new()
		card.tag = tag
		card.side = side
		card.way = way
		_cards[[tag, side, way]] = card
	return _cards[[tag, side, way]]


func _draw_ban(card: _Card) -> void:
	var never := minf((_EVEN if _plan.only else _plan.ban) * _weight(card), _EVEN)
	never *= int(_card(card.tag, card.side, _PICKED).lot.is_empty())
	card.banned = _dice.random() < never
	_note(card, _NEVER if card.banned else _FREE, 0.0, never, -1 if card.banned else _at)


## Choose between the player's [param own] action, and those that try each card the other way.
func _draw_pick(picks: Array, places: Array, own: int) -> int:
	var others: Dictionary[_Card, int] = {}
	var chances: Dictionary[int, float] = {}
	var total := 0.0
	var among := _alternatives(picks, places, own)
	for card: _Card in picks:
		others[card] = among[card][0]
		chances[others[card]] = chances.get(others[card], 0.0) + _weight(card)
		total += _weight(card)
	var share := minf(_plan.take * total / maxi(picks.size(), 2), _MOST_BY_LOT)
	share = _EVEN if _plan.only else share
	for place in chances:
		chances[place] *= share / total
	chances[own] = chances.get(own, 0.0) + 1 - share
	var chosen: int = _dice.choices(chances.keys(), chances.values())[0]
	var unsold := picks.filter(func(card: _Card) -> bool: return card not in _offered[own] and not card.lapses)
	var banned: _Card = _dice.choice(unsold) if unsold else null
	for card in others:
		var is_own := card in _offered[own]
		var take := own if is_own else others[card]
		var never := others[card] if is_own else own
		var is_spared := card in unsold and card != banned
		var said := _TAKE if chosen == take else _NEVER if chosen == never and not is_spared else _FREE
		var rivals := unsold.size() if card in unsold else 1
		_note(card, said, chances[take], chances[never] / rivals * int(take != never), -1)
		card.always = said == _TAKE and card.lapses
		card.banned = said == _NEVER and (_plan.only != null or is_own or card == banned)
	return _best(among.get(others.find_key(chosen), [chosen]))


## For each card, the actions that try it the other way. The player narrows them to one only where
## two cards could get the same.
func _alternatives(picks: Array, places: Array, own: int) -> Dictionary:
	var among := {}
	var claims: Dictionary[int, int] = {}
	for card: _Card in picks:
		var opposite := _with(card, places, card not in _offered[own])
		opposite = opposite if opposite else [own]
		among[card] = [_best(opposite)] if card in _offered[own] else opposite
		for place: int in among[card]:
			claims[place] = claims.get(place, 0) + 1
	for card: _Card in picks:
		if among[card].any(func(place: int) -> bool: return claims[place] > 1):
			among[card] = [_best(among[card])]
	return among


func _note(card: _Card, said: int, take: float, never: float, held_at: int) -> void:
	card.lot = {"tag": card.tag, "side": card.side, "way": card.way, "said": said, "take": take}
	card.lot.merge({"never": never, "at": _at, "forecast": _forecast, "held_at": held_at})
	card.lot.merge({"uses": 0, "lifted": 0, "chances": 0.0})


func _weight(card: _Card) -> float:
	return float(card.tag == _plan.only) if _plan.only else _plan.focus.get(card.tag, 1.0)


func _best(places: Array) -> int:
	return _ask.call(places)[0] if places.size() > 1 else places[0]


func _any(place: int, flag: StringName) -> bool:
	return _offered[place].any(func(card: _Card) -> bool: return card.get(flag))


## Those of the places whose actions have the card, or else lack it.
func _with(card: _Card, places: Array, has_it: bool) -> Array:
	return places.filter(func(place: int) -> bool: return (card in _offered[place]) == has_it)
