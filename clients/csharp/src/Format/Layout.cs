namespace DuskMsg
{
    using System;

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
        public const ContainerType FirstCustom = (ContainerType)64;

        private static readonly Layout?[] ByCode = LayOut();

        private Layout(string word, ContainerType plain, byte? entityCode, Shape shape, int lead, int tail, bool hasId)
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

        public ContainerType Plain { get; }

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

        public static Layout? Find(string word) => Array.Find(ByCode, layout => layout?.Word == word);

        /// <summary>Returns the layout of a code that is known to be valid.</summary>
        public static Layout Of(byte code) => ByCode[code]!;

        public static bool IsCustom(ContainerType type) => type >= FirstCustom && Of((byte)type).Plain == type;

        private static Layout?[] LayOut()
        {
            var all = new Layout?[256];
            void Add(string word, ContainerType plain, byte? entity, Shape shape, int lead, int tail = 0)
            {
                all[(int)plain] = new Layout(word, plain, entity, shape, lead, tail, hasId: false);
                if (entity is byte code)
                {
                    all[code] = new Layout(word, plain, entity, shape, lead, tail, hasId: true);
                }
            }

            Add("list", ContainerType.List, 8, Shape.Fields, 2);
            Add("notify", ContainerType.Notify, 9, Shape.Fixed, 0);
            Add("byte", ContainerType.Byte, 10, Shape.Fixed, 1);
            Add("short", ContainerType.Short, 40, Shape.Fixed, 2);
            Add("int", ContainerType.Int, 11, Shape.Fixed, 4);
            Add("long", ContainerType.Long, 12, Shape.Fixed, 8);
            Add("float", ContainerType.Float, 13, Shape.Fixed, 4);
            Add("double", ContainerType.Double, 41, Shape.Fixed, 8);
            Add("string", ContainerType.String, 14, Shape.Text, 2);
            Add("strings", ContainerType.Strings, 15, Shape.Texts, 2);
            Add("bytes", ContainerType.Bytes, 42, Shape.Counted, 0);
            Add("map", ContainerType.Map, null, Shape.Grid, 12);
            Add("entity-update", ContainerType.EntityUpdate, (byte)ContainerType.EntityUpdate, Shape.Text, IdSize + 2, 9);
            Add("transaction", ContainerType.Transaction, null, Shape.Rows, 2);
            for (int code = 64; code < 128; code++)
            {
                Add("custom", (ContainerType)code, null, Shape.Counted, 0);
                Add("custom", (ContainerType)(code + 64), (byte)(code + 128), Shape.Counted, 0);
            }
            return all;
        }
    }
}
