#nullable enable
using System;
using System.IO;
using System.Net.Sockets;
using System.Text;
using Message = System.Collections.Generic.Dictionary<string, object?>;

namespace Kibitz
{
    /// <summary>Connects a game to Kibitz.</summary>
    public static class Bridge
    {
        /// <summary>Answer the Kibitz that started this process, until it hangs up.</summary>
        public static void Run<TState, TAction>(Game<TState, TAction> game) where TAction : notnull
        {
            string[] address = (Environment.GetEnvironmentVariable("KIBITZ_CONNECT") ?? "").Split(':');
            using var line = address.Length == 2
                ? Line.To(address[0], int.Parse(address[1]))
                : new Line(Console.OpenStandardInput(), Console.OpenStandardOutput());
            var answers = new Answers<TState, TAction>(game);
            line.Send(Json.Write(answers.Hello(Environment.GetEnvironmentVariable("KIBITZ_TOKEN"))));
            while (line.Receive() is { } batch) line.Send(answers.Answer(batch));
        }
    }

    /// <summary>The bot that `kibitz serve` offers, for a game that is running.</summary>
    public sealed class ServedBot<TState, TAction> : IDisposable where TAction : notnull
    {
        readonly Answers<TState, TAction> answers;
        readonly Line line;

        /// <exception cref="SocketException">Nothing is being served there.</exception>
        public ServedBot(Game<TState, TAction> game, int port = 7474, string host = "127.0.0.1")
        {
            answers = new Answers<TState, TAction>(game);
            line = Line.To(host, port);
            line.Send(Json.Write(answers.Hello()));
        }

        /// <summary>
        /// The bot's action, or false if it waits. This blocks while the bot thinks, so call it by Task.Run,
        /// and leave the state alone meanwhile.
        /// </summary>
        /// <exception cref="IOException">The bot failed, or Kibitz hung up.</exception>
        public bool TryChoose(TState state, int seat, out TAction action)
        {
            answers.States[0] = state;
            line.Send(Json.Write(new Message { ["choose"] = seat, ["state"] = 0 }));
            while (line.Receive() is { } message)
            {
                if (message.TryGetValue("error", out var error)) throw new IOException($"{error}");
                if (message.TryGetValue("action", out var name))
                {
                    action = name == null ? default! : answers.ActionOf(state, seat, (string)name);
                    return name != null;
                }
                line.Send(answers.Answer(message));
            }
            throw new IOException("`kibitz serve` has hung up.");
        }

        public void Dispose() => line.Dispose();
    }

    /// <summary>Lines of JSON over two streams.</summary>
    sealed class Line : IDisposable
    {
        readonly StreamReader input;
        readonly Stream output;

        public Line(Stream input, Stream output)
        {
            this.input = new StreamReader(input, Encoding.UTF8, false, 1 << 16);
            this.output = output;
        }

        public static Line To(string host, int port)
        {
            var stream = new TcpClient(host, port) { NoDelay = true }.GetStream();
            return new Line(stream, stream);
        }

        public void Send(string json)
        {
            output.Write(Encoding.UTF8.GetBytes(json + "\n"));
            output.Flush();
        }

        /// <summary>The next line, or null if Kibitz has hung up.</summary>
        public Message? Receive() => input.ReadLine() is { } json ? (Message?)Json.Parse(json) : null;

        public void Dispose() => input.Dispose();
    }
}
