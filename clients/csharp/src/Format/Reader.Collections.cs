namespace DuskMsg
{
    using System;
    using System.Collections.Generic;
    using System.Numerics;
    using static System.Buffers.Binary.BinaryPrimitives;

    // A schema's collections and vectors.
    public ref partial struct Reader
    {
        /// <summary>Reads numbers of this size from a bytes message. convert gets the bits of each.</summary>
        public List<T> ReadArray<T>(int size, Func<ulong, T> convert, int maxCount = int.MaxValue)
        {
            ReadOnlySpan<byte> bytes = BorrowPayload(ContainerType.Bytes);
            if (bytes.Length % size != 0)
            {
                throw new DuskException(ErrorCode.BadCount, $"{bytes.Length} bytes are not a whole number of {size}-byte values");
            }
            List<T> all = Pool.TakeList<T>(Ranges.CheckLength(bytes.Length / size, maxCount));
            for (int at = 0; at < bytes.Length; at += size)
            {
                ulong bits = 0;
                foreach (byte each in bytes.Slice(at, size))
                {
                    bits = (bits << 8) | each;
                }
                all.Add(convert(bits));
            }
            return all;
        }

        /// <summary>Reads a vec2, each of whose components is within the range, if there is one.</summary>
        public Vector2 ReadVector2((double Low, double High)? range = null)
        {
            ReadOnlySpan<byte> bytes = BorrowFixed(8);
            return new Vector2(Component(bytes, 0, range), Component(bytes, 1, range));
        }

        /// <summary>Reads a vec3, likewise.</summary>
        public Vector3 ReadVector3((double Low, double High)? range = null)
        {
            ReadOnlySpan<byte> bytes = BorrowFixed(12);
            return new Vector3(Component(bytes, 0, range), Component(bytes, 1, range), Component(bytes, 2, range));
        }

        /// <summary>Reads a quat.</summary>
        public Quaternion ReadQuaternion()
        {
            ReadOnlySpan<byte> bytes = BorrowFixed(16);
            return new Quaternion(Component(bytes, 0), Component(bytes, 1), Component(bytes, 2), Component(bytes, 3));
        }

        /// <summary>Reads a list of elements.</summary>
        public List<T> ReadRepeated<T>(ReadFunc<T> readElement, int maxCount = int.MaxValue)
        {
            int count = Ranges.CheckLength(BeginList(), maxCount);
            List<T> all = TakeList<T>(count);
            while (all.Count < count)
            {
                all.Add(readElement(ref this));
            }
            EndList();
            return all;
        }

        /// <summary>Reads a list into a dictionary from its names. The first of a name counts.</summary>
        public Dictionary<byte, T> ReadIndexed<T>(ReadFunc<T> readElement, int maxCount = int.MaxValue)
        {
            int start = _position;
            int count = BeginList();
            Dictionary<byte, T> all = Pool.TakeDictionary<byte, T>(Claim(Math.Min(count, byte.MaxValue + 1)));
            for (int left = count; left > 0; left--)
            {
                byte name = (byte)NextName;
                if (all.ContainsKey(name))
                {
                    Skip();
                    continue;
                }
                Current = start;
                Ranges.CheckLength(all.Count + 1, maxCount);
                all.Add(name, readElement(ref this));
            }
            EndList();
            return all;
        }

        /// <summary>Reads keys and values by turns. The keys must rise, so that a map has one encoding.</summary>
        public Dictionary<TKey, TValue> ReadMap<TKey, TValue>(
            Comparison<TKey> order, ReadFunc<TKey> readKey, ReadFunc<TValue> readValue, int maxCount = int.MaxValue)
            where TKey : notnull
        {
            int start = _position;
            int count = BeginList();
            Dictionary<TKey, TValue> all = Pool.TakeDictionary<TKey, TValue>(Claim(Ranges.CheckLength(count / 2, maxCount)));
            TKey? last = default;
            for (int left = count; left > 0; left -= 2)
            {
                ExpectName(MapKeys.KeyName);
                TKey key = readKey(ref this);
                if (left < count && order(last!, key) >= 0)
                {
                    throw new DuskException(ErrorCode.Syntax, "the keys of a map must ascend, and not repeat");
                }
                if (left == 1)
                {
                    Current = start;
                    throw new DuskException(ErrorCode.BadCount, "the last key of the map has no value");
                }
                ExpectName(MapKeys.ValueName);
                all.Add(key, readValue(ref this));
                last = key;
            }
            EndList();
            return all;
        }

        private static float Component(ReadOnlySpan<byte> bytes, int index, (double Low, double High)? range = null)
        {
            float value = Bits.ToFloat(ReadUInt32BigEndian(bytes[(4 * index)..]));
            return range is var (low, high) ? Ranges.Check(value, low, high) : value;
        }

        private void ExpectName(byte name)
        {
            if (NextName != name)
            {
                Current = _position;
                throw new DuskException(ErrorCode.WrongType, $"want a message named {name}");
            }
        }
    }
}
