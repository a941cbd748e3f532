#nullable enable
namespace Kibitz
{
    using System;
    using System.IO;
    using System.Net.Sockets;
    using System.Text;
    using Message = System.Collections.Generic.Dictionary<string, object?>;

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
