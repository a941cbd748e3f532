#nullable enable
namespace Kibitz
{
    using System;
    using System.IO;
    using System.Threading.Tasks;
    using Message = System.Collections.Generic.Dictionary<string, object?>;

    /// <summary>The bot that `kibitz serve` offers, for a game that is running.</summary>
    public sealed class ServedBot<TState, TAction> : IDisposable where TAction : notnull
    {
        readonly Answers<TState, TAction> answers;
        readonly Line line;

        /// <exception cref="System.Net.Sockets.SocketException">Nothing is being served there.</exception>
        public ServedBot(Game<TState, TAction> game, int port = 7474, string host = "127.0.0.1")
        {
            answers = new Answers<TState, TAction>(game);
            line = Line.To(host, port);
            line.Send(Json.Write(answers.Hello()));
        }

        /// <summary>
        /// The bot's choice. The rules run on another thread, so until it comes leave the state alone, and ask for no other.
        /// </summary>
        /// <exception cref="IOException">The bot failed, or Kibitz hung up.</exception>
        public Task<Choice<TAction>> Think(TState state, int seat) => Task.Run(() => Converse(state, seat));

        public void Dispose() => line.Dispose();

        Choice<TAction> Converse(TState state, int seat)
        {
            answers.States[0] = state;
            line.Send(Json.Write(new Message { ["choose"] = seat, ["state"] = 0 }));
            while (line.Receive() is { } message)
            {
                if (message.TryGetValue("error", out var error)) throw new IOException($"{error}");
                if (message.TryGetValue("action", out var name))
                    return name == null ? default : new Choice<TAction>(answers.ActionOf(state, seat, (string)name));
                line.Send(answers.Answer(message));
            }
            throw new IOException("`kibitz serve` has hung up.");
        }
    }
}
