namespace DuskMsg
{
    using System;
    using System.Collections.Generic;
    using System.Numerics;
    using static System.Buffers.Binary.BinaryPrimitives;

    // A schema's collections, vectors and batches. These serve generated code, which runs inside WriteWhole.
    public sealed partial class Writer
    {
        private Pool? _scratch;

        /// <summary>Memory for sorting keys and checking batches, which lasts for one typed message.</summary>
        private Pool Scratch => _scratch ??= new Pool();

        /// <summary>For generated code: writes the fields that a newer peer sent.</summary>
        public void WriteKept(List<StoredMessage>? kept)
        {
            for (int i = 0; i < kept?.Count; i++)
            {
                Write(kept[i].View);
            }
        }

        /// <summary>For generated code: throws if another member of a oneof has been written.</summary>
        /// <param name="name">The member that is about to be.</param>
        /// <param name="written">The name of the member that has been, or -1. It is set.</param>
        public void ClaimOneof(byte name, ref int written)
        {
            if (written >= 0)
            {
                throw At(name).Refuse(ErrorCode.BadCount, $"only one of the fields {written} and {name} may be there");
            }
            written = name;
        }

        /// <summary>For generated code: writes a bytes message of exactly this size.</summary>
        public void WriteFixed(byte name, ReadOnlySpan<byte> bytes, int size)
        {
            WriteBytes(name, bytes);
            Ranges.CheckExactLength(bytes.Length, size);
        }

        /// <summary>For generated code: writes numbers of this size in a bytes message. convert gives the bits of each.</summary>
        public void WriteArray<T>(byte name, List<T> all, int size, Func<T, ulong> convert, int maxCount = int.MaxValue)
        {
            Span<byte> bytes = BeginPayload(ContainerType.Bytes, name, checked(all.Count * size));
            CheckLength(all.Count, maxCount);
            int at = 0;
            foreach (T value in all)
            {
                ulong bits = convert(value);
                for (int shift = 8 * (size - 1); shift >= 0; shift -= 8)
                {
                    bytes[at++] = (byte)(bits >> shift);
                }
            }
        }

        /// <summary>For generated code: writes a vec2, each of whose components is within the range, if there is one.</summary>
        public void WriteVector2(byte name, Vector2 value, (double Low, double High)? range = null) =>
            WriteComponents(name, stackalloc[] { value.X, value.Y }, range);

        /// <summary>For generated code: writes a vec3, likewise.</summary>
        public void WriteVector3(byte name, Vector3 value, (double Low, double High)? range = null) =>
            WriteComponents(name, stackalloc[] { value.X, value.Y, value.Z }, range);

        /// <summary>For generated code: writes a quat.</summary>
        public void WriteQuaternion(byte name, Quaternion value) =>
            WriteComponents(name, stackalloc[] { value.X, value.Y, value.Z, value.W }, null);

        /// <summary>For generated code: writes a list of elements.</summary>
        public void WriteRepeated<T>(byte name, List<T> all, WriteAction<T> writeElement, int maxCount = int.MaxValue)
        {
            At(name).CheckLength(all.Count, maxCount);
            BeginList(name);
            foreach (T value in all)
            {
                writeElement(this, 0, value);
            }
            EndList();
        }

        /// <summary>For generated code: writes a list whose names are the keys, in order.</summary>
        public void WriteIndexed<T>(byte name, Dictionary<byte, T> all, WriteAction<T> writeElement, int maxCount = int.MaxValue)
        {
            At(name).CheckLength(all.Count, maxCount);
            BeginList(name);
            foreach (byte index in SortedKeys(all, static (a, b) => a - b))
            {
                writeElement(this, index, all[index]);
            }
            EndList();
        }

        /// <summary>For generated code: writes keys and values by turns, in order.</summary>
        public void WriteMap<TKey, TValue>(
            byte name,
            Dictionary<TKey, TValue> all,
            Comparison<TKey> order,
            WriteAction<TKey> writeKey,
            WriteAction<TValue> writeValue,
            int maxCount = int.MaxValue)
            where TKey : notnull
        {
            At(name).CheckLength(all.Count, maxCount);
            BeginList(name);
            foreach (TKey key in SortedKeys(all, order))
            {
                writeKey(this, MapKeys.KeyName, key);
                writeValue(this, MapKeys.ValueName, all[key]);
            }
            EndList();
        }

        /// <summary>For generated code: writes a batch, once each member is known to be valid in it.</summary>
        public void WriteBatch(byte name, List<StoredMessage> members, Protocol protocol, Sender from, int maxCount = int.MaxValue)
        {
            At(name).CheckLength(members.Count, maxCount);
            foreach (StoredMessage member in members)
            {
                var reader = new Reader(member.Wire.Span, Limits.DepthCeiling, Scratch, from);
                try
                {
                    reader.CheckMember(protocol);
                }
                catch (DuskException error)
                {
                    throw Refuse(error.Code, error.Detail, Scanner.PathTo(member.Wire.Span, reader.Current));
                }
            }
            BeginList(name);
            WriteKept(members);
            EndList();
        }

        private List<TKey> SortedKeys<TKey, TValue>(Dictionary<TKey, TValue> all, Comparison<TKey> order)
            where TKey : notnull
        {
            List<TKey> keys = Scratch.TakeList<TKey>(all.Count);
            foreach (KeyValuePair<TKey, TValue> entry in all)
            {
                keys.Add(entry.Key);
            }
            keys.Sort(order);
            return keys;
        }

        private void WriteComponents(byte name, ReadOnlySpan<float> values, (double Low, double High)? range)
        {
            Span<byte> bytes = BeginPayload(ContainerType.Bytes, name, 4 * values.Length);
            for (int i = 0; i < values.Length; i++)
            {
                float value = range is var (low, high) ? Ranges.Check(values[i], low, high) : values[i];
                WriteUInt32BigEndian(bytes[(4 * i)..], Bits.Of(value));
            }
        }
    }
}
