namespace DuskMsg
{
    using System;
    using System.Collections.Generic;
    using System.Linq;

    /// <summary>What a schema says of itself. Generated code has one, as Schema.Protocol.</summary>
    public sealed class Protocol
    {
        private readonly MessageType?[] _fromClient = new MessageType?[256];
        private readonly MessageType?[] _fromServer = new MessageType?[256];
        private readonly byte[] _standAlone;

        /// <summary>For generated code. standAlone has the names that no batch may hold.</summary>
        public Protocol(string name, int version, uint fingerprint, MessageType[] messages, KindType[] kinds, byte[] standAlone)
        {
            Name = name;
            Version = version;
            Fingerprint = fingerprint;
            Messages = messages;
            Kinds = kinds;
            _standAlone = standAlone;
            foreach (MessageType type in messages.Where(type => type.From != Sender.Server))
            {
                _fromClient[type.Name] = type;
            }
            foreach (MessageType type in messages.Where(type => type.From != Sender.Client))
            {
                _fromServer[type.Name] = type;
            }
        }

        /// <summary>The word after "protocol".</summary>
        public string Name { get; }

        /// <summary>0 if the schema gives none.</summary>
        public int Version { get; }

        /// <summary>The checksum of its entity kinds.</summary>
        internal uint Fingerprint { get; }

        /// <summary>Every message, with the requests and replies of calls.</summary>
        internal IReadOnlyList<MessageType> Messages { get; }

        /// <summary>Every entity kind, in order of number.</summary>
        internal IReadOnlyList<KindType> Kinds { get; }

        /// <summary>Returns the message of this name that a side sends, or null. For either side, the client's comes first.</summary>
        internal MessageType? Find(byte name, Sender from) => from switch
        {
            Sender.Client => _fromClient[name],
            Sender.Server => _fromServer[name],
            _ => _fromClient[name] ?? _fromServer[name],
        };

        /// <summary>Reports whether no batch may hold this name: it is that of a call, or of netcode's own message.</summary>
        internal bool StandsAlone(byte name) => _standAlone.AsSpan().IndexOf(name) >= 0;
    }
}
