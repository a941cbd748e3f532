import io

from kibitz.backends.engine.channel import Channel


def test_a_channel_that_another_thread_closed_reads_as_a_hang_up():
    channel = Channel(io.BytesIO(b"{}\n{}\n"), io.BytesIO(), lambda: None)
    assert channel.read() == b"{}\n"
    channel.close()
    channel.write({"move": 1})
    assert channel.read() == b""
