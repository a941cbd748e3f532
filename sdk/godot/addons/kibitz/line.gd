extends RefCounted
## Lines of JSON over TCP. Every method waits until it is done.

const _Json := preload("json.gd")

var _peer := StreamPeerTCP.new()


## Whether Kibitz took the call.
func open(host: String, port: int) -> bool:
	_peer.connect_to_host(host, port)
	while _peer.poll() == OK and _peer.get_status() == StreamPeerTCP.STATUS_CONNECTING:
		OS.delay_msec(1)
	if _peer.get_status() != StreamPeerTCP.STATUS_CONNECTED:
		return false
	_peer.set_no_delay(true)
	return true


func send(data: Dictionary) -> void:
	_peer.put_data((_Json.write(data) + "\n").to_utf8_buffer())


## The next line, or nothing if Kibitz has hung up. It sends one line and then waits for a reply.
func receive() -> Dictionary:
	var bytes := PackedByteArray()
	while bytes.is_empty() or bytes[-1] != 10:
		var result := _peer.get_data(maxi(_peer.get_available_bytes(), 1))
		if result[0] != OK:
			return {}
		bytes.append_array(result[1])
	return _Json.parse(bytes.get_string_from_utf8())
