extends RefCounted
## JSON as other programs read and write it. Godot's own leaves control characters unescaped, and
## reads long numbers inexactly.

const _STRING := r'"(?:[^"\\]++|\\.)*+"'
const _HARD_NUMBER := r"-?(?:[\d.]++[eE][-+]?\d+|[\d.]{16,}+|Infinity)|NaN"
## While Godot parses a text, an object with this one key stands for each hard number.
const _NUMBER_KEY := "@kibitz number"

static var _bad_escapes := RegEx.create_from_string(r"\\[^v](*SKIP)(*FAIL)|\\v|[\x01-\x1f]")
static var _hard_numbers := RegEx.create_from_string(_STRING + "(*SKIP)(*FAIL)|" + _HARD_NUMBER)


## One line of JSON.
static func write(data: Variant) -> String:
	var text := JSON.stringify(data, "", false, true)
	var parts := PackedStringArray()
	var done := 0
	for found in _bad_escapes.search_all(text):
		var code := 11 if found.get_string() == "\\v" else found.get_string().unicode_at(0)
		parts.append(text.substr(done, found.get_start() - done) + "\\u%04x" % code)
		done = found.get_end()
	return "".join(parts) + text.substr(done)


## The data, or null if the text is not JSON. Numbers are floats, but for long whole ones.
static func parse(text: String) -> Variant:
	var json := JSON.new()
	var marked := _hard_numbers.sub(text, '{"%s":"$0"}' % _NUMBER_KEY, true)
	if json.parse(marked) != OK:
		return null
	return json.data if marked.length() == text.length() else _with_numbers(json.data)


static func _with_numbers(data: Variant) -> Variant:
	if data is Array:
		return data.map(_with_numbers)
	if data is Dictionary:
		if _NUMBER_KEY in data:
			return _number(data[_NUMBER_KEY])
		for key: String in data:
			data[key] = _with_numbers(data[key])
	return data


static func _number(text: String) -> Variant:
	var size := text.trim_prefix("-").to_lower()
	if size.is_valid_int() and size.length() <= 19 and size.lpad(19, "0") <= str((1 << 63) - 1):
		return text.to_int()
	var value: float = NAN if size == "nan" else INF if size == "infinity" else _float(size)
	return -value if text.begins_with("-") else value


## The float nearest to a number that has no sign.
static func _float(text: String) -> float:
	var mantissa := text.get_slice("e", 0)
	var power := text.get_slice("e", 1).to_int() if "e" in text else 0
	power -= mantissa.get_slice(".", 1).length() if "." in mantissa else 0
	var digits := mantissa.replace(".", "").lstrip("0")
	power += maxi(digits.length() - 18, 0)
	if absi(power) > 400:
		return text.to_float()
	# A power of ten is one of five and one of two. The second is exact, and for the first the
	# value is held as the sum of two floats, so that it is rounded only once.
	var whole := digits.left(18).to_int()
	var high := float(whole)
	var low := float(whole - int(high))
	for _step in absi(power):
		var rough := high * 5.0 if power > 0 else high / 5.0
		if power > 0:
			low = low * 5.0 + (high - (rough - high * 4.0))
		else:
			low = (low + (high - rough * 4.0 - rough)) / 5.0
		high = rough + low
		low -= high - rough
	return high * pow(2.0, power)
