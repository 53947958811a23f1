namespace DuskMsg
{
    /// <summary>How the length of a body is found.</summary>
    internal enum Shape
    {
        Fixed,
        Fields,
        Text,
        Texts,
        Rows,
        Grid,
        Counted,
    }

    /// <summary>What one type code stands for.</summary>
    internal sealed class Layout
    {
        public const int HeaderSize = 2;
        public const int IdSize = 8;
        public const int MaxItems = 32767;
        public const int MaxStrings = 65535;
        public const int MaxStringSize = 65535;
        public const Container FirstCustom = (Container)64;

        private static readonly Layout?[] ByCode = LayOut();

        private Layout(string word, Container plain, byte? entityCode, Shape shape, int lead, int tail, bool hasId)
        {
            Word = word;
            Plain = plain;
            EntityCode = entityCode;
            Shape = shape;
            HasId = hasId;

            // A list has its id after its fields. The others have it after the header.
            bool idComesLast = hasId && shape == Shape.Fields;
            Body = hasId && !idComesLast ? HeaderSize + IdSize : HeaderSize;
            Head = Body + lead;
            Tail = idComesLast ? IdSize : tail;
        }

        /// <summary>The container's word in the JSON form.</summary>
        public string Word { get; }

        public Container Plain { get; }

        /// <summary>The code of the entity variant, if there is one.</summary>
        public byte? EntityCode { get; }

        public Shape Shape { get; }

        public bool HasId { get; }

        /// <summary>Where the body starts.</summary>
        public int Body { get; }

        /// <summary>Where the part that varies starts.</summary>
        public int Head { get; }

        /// <summary>The bytes after that part.</summary>
        public int Tail { get; }

        /// <summary>Returns null for a code that is invalid.</summary>
        public static Layout? Find(byte code) => ByCode[code];

        /// <summary>Returns the layout of a code that is known to be valid.</summary>
        public static Layout Of(byte code) => ByCode[code]!;

        public static bool IsCustom(Container type) => type >= FirstCustom && Of((byte)type).Plain == type;

        private static Layout?[] LayOut()
        {
            var all = new Layout?[256];
            void Add(string word, Container plain, byte? entity, Shape shape, int lead, int tail = 0)
            {
                all[(int)plain] = new Layout(word, plain, entity, shape, lead, tail, hasId: false);
                if (entity is byte code)
                {
                    all[code] = new Layout(word, plain, entity, shape, lead, tail, hasId: true);
                }
            }

            Add("list", Container.List, 8, Shape.Fields, 2);
            Add("notify", Container.Notify, 9, Shape.Fixed, 0);
            Add("byte", Container.Byte, 10, Shape.Fixed, 1);
            Add("short", Container.Short, 40, Shape.Fixed, 2);
            Add("int", Container.Int, 11, Shape.Fixed, 4);
            Add("long", Container.Long, 12, Shape.Fixed, 8);
            Add("float", Container.Float, 13, Shape.Fixed, 4);
            Add("double", Container.Double, 41, Shape.Fixed, 8);
            Add("string", Container.String, 14, Shape.Text, 2);
            Add("strings", Container.Strings, 15, Shape.Texts, 2);
            Add("bytes", Container.Bytes, 42, Shape.Counted, 0);
            Add("map", Container.Map, null, Shape.Grid, 12);
            Add("entity-update", Container.EntityUpdate, (byte)Container.EntityUpdate, Shape.Text, IdSize + 2, 9);
            Add("transaction", Container.Transaction, null, Shape.Rows, 2);
            for (int code = 64; code < 128; code++)
            {
                Add("custom", (Container)code, null, Shape.Counted, 0);
                Add("custom", (Container)(code + 64), (byte)(code + 128), Shape.Counted, 0);
            }
            return all;
        }
    }
}
