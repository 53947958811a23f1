namespace DuskMsg.Netcode
{
    using System;
    using System.Collections.Generic;

    /// <summary>The requests of one stream that have yet to take effect. Each report repeats them.</summary>
    internal sealed class RequestOutbox
    {
        private const int MaxReportBytes = 1100;
        private const int MaxRequestBytes = 1060;
        private const int MaxWaiting = 1024;

        /// <summary>The type code, name and length before a payload that is large enough to matter.</summary>
        private const int HeadBytes = 4;

        private readonly ByteQueue _inputs = new();
        private readonly Composer _scale = new();
        private long _applied; // the number of the request before those that wait

        /// <summary>Oldest first.</summary>
        public List<MirrorRequest> Requests { get; } = new();

        /// <summary>The messages of the inputs among them, back to back.</summary>
        public ReadOnlySpan<byte> Inputs => _inputs.Bytes;

        /// <summary>How many ids the mirror has made.</summary>
        public long Created { get; set; }

        /// <summary>Adds a request, with its message if it is an input.</summary>
        public void Add(MirrorRequest request, ReadOnlySpan<byte> input = default)
        {
            if (Requests.Count == MaxWaiting)
            {
                throw new InvalidOperationException($"replica: the authority has yet to apply {MaxWaiting} requests");
            }
            long size = PayloadSize(BitsOf(request, input));
            if (size > MaxRequestBytes)
            {
                throw new DuskException(ErrorCode.TooLarge, $"a request takes {size} bytes, and the limit is {MaxRequestBytes}");
            }
            Requests.Add(request);
            _inputs.Add(input);
        }

        /// <summary>Drops the requests up to the one of this number.</summary>
        public void Confirm(long applied)
        {
            int count = (int)Math.Clamp(applied - _applied, 0, Requests.Count);
            for (int i = 0; i < count; i++)
            {
                _inputs.Drop(Requests[i].InputSize);
                Requests[i].Release();
            }
            Requests.RemoveRange(0, count);
            _applied += count;
        }

        /// <summary>Takes out what the authority lacks. No request has been sent yet.</summary>
        public void Trim(KindTerm[] shared)
        {
            MirrorRequest[] all = Requests.ToArray();
            Requests.Clear();
            foreach (MirrorRequest request in all)
            {
                if (request.Trimmed(shared) is MirrorRequest trimmed)
                {
                    Requests.Add(trimmed);
                }
            }
        }

        /// <summary>Writes the rest of a report: a vocabulary, or else as many requests as fit.</summary>
        public void Write(Composer composer, KindTerm[]? vocabulary)
        {
            composer.WriteBool(vocabulary is not null);
            if (vocabulary is not null)
            {
                KindTerm.WriteVocabulary(composer, vocabulary);
            }
            if (vocabulary is not null || Requests.Count > 0)
            {
                composer.WriteUvarint((ulong)_applied + 1);
            }
            ReadOnlySpan<byte> inputs = Inputs;
            for (int i = 0; vocabulary is null && i < Requests.Count; i++)
            {
                if (i > 0 && HeadBytes + PayloadSize(composer.Length + BitsOf(Requests[i], inputs)) > MaxReportBytes)
                {
                    break;
                }
                Requests[i].Write(composer, inputs);
                inputs = inputs[Requests[i].InputSize..];
            }
        }

        /// <summary>Counts the end mark too.</summary>
        private static long PayloadSize(long bits) => bits / 8 + 1;

        private long BitsOf(MirrorRequest request, ReadOnlySpan<byte> inputs)
        {
            _scale.Clear();
            request.Write(_scale, inputs);
            return _scale.Length;
        }
    }
}
