namespace DuskMsg.Netcode
{
    using System;

    /// <summary>What a mirror asks of its authority, by its code on the wire.</summary>
    internal enum RequestVerb
    {
        Input,
        Write,
        Create,
        Destroy,
    }

    /// <summary>An input, whose bytes its outbox has, or else a patch about an entity.</summary>
    internal readonly struct MirrorRequest
    {
        public MirrorRequest(int inputSize)
        {
            this = default;
            InputSize = inputSize;
        }

        public MirrorRequest(RequestVerb verb, long id, View view, ulong mask, CellRow row)
        {
            InputSize = 0;
            Verb = verb;
            Id = id;
            View = view;
            Mask = mask;
            Row = row;
        }

        public RequestVerb Verb { get; }

        public int InputSize { get; }

        public long Id { get; }

        public View? View { get; }

        /// <summary>The fields of the patch.</summary>
        public ulong Mask { get; }

        /// <summary>Has their values.</summary>
        public CellRow? Row { get; }

        /// <summary>Returns it without the fields that the authority lacks, or null if it then asks nothing.</summary>
        public MirrorRequest? Trimmed(KindTerm[]? shared)
        {
            if (View is null || Row is null)
            {
                return this;
            }
            ulong known = shared is null ? ulong.MaxValue : 0;
            foreach (KindTerm term in shared ?? Array.Empty<KindTerm>())
            {
                known |= term.Kind == View.Kind.Number ? Bits.Highest(term.Fields + 1) : 0;
            }
            bool asksNothing = known == 0 || (Verb == RequestVerb.Write && (Mask & known) == 0);
            return asksNothing ? null : new MirrorRequest(Verb, Id, View, Mask & known, Row);
        }

        /// <summary>Puts the fields of its patch into a state.</summary>
        public void ApplyTo(CellValue[] cells)
        {
            for (int i = 0; View is not null && Row is not null && i < View.Kind.Fields.Count; i++)
            {
                KindField field = View.Kind.Fields[i];
                if (CellCodec.Selects(Mask, i))
                {
                    Array.Copy(Row.Cells, field.First, cells, field.First, field.End - field.First);
                }
            }
        }

        /// <summary>Writes it. If it is an input, that is at the start of these bytes.</summary>
        public void Write(Composer composer, ReadOnlySpan<byte> inputs)
        {
            composer.WriteBits((ulong)Verb, 2);
            if (View is null || Row is null)
            {
                composer.WriteBytes(inputs[..InputSize]);
                return;
            }
            StreamId.WriteEntityId(composer, Id);
            CellCodec.WritePatch(composer, View.Kind, Mask, Row.Cells);
        }

        /// <summary>Gives its row back, once it no longer waits.</summary>
        public void Release() => View?.Rows.Return(Row);
    }
}
