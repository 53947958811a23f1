namespace DuskMsg
{
    using System.Collections.Generic;
    using System.Linq;

    /// <summary>Writes the message that parsed JSON stands for.</summary>
    internal static class JsonAssembler
    {
        private static readonly string[] NotifyKeys = { "type", "name", "id", "symbol", "time", "conn", "from" };
        private static readonly string[] UsualKeys = NotifyKeys.Append("value").ToArray();
        private static readonly string[] CustomKeys = UsualKeys.Append("code").ToArray();

        public static byte NameOf(JsonValue message) => (byte)message["name"].AsInteger(0, byte.MaxValue);

        public static void WriteMessage(Writer writer, JsonValue message)
        {
            byte name = NameOf(message);
            writer.At(name);
            if (message.Find("hidden") is not null)
            {
                throw new DuskException(ErrorCode.Syntax, "the value is hidden, so its bytes are lost");
            }
            ContainerType type = TypeOf(message);
            message.AllowOnly(type == ContainerType.Notify ? NotifyKeys : Layout.IsCustom(type) ? CustomKeys : UsualKeys);
            if (message.Find("id") is JsonValue id)
            {
                writer.About(id.AsLong());
            }
            if (type == ContainerType.Notify)
            {
                writer.WriteNotify(name);
            }
            else if (type == ContainerType.EntityUpdate)
            {
                writer.WriteEntityUpdate(name, EntityUpdateOf(message["value"], message["id"].AsLong()));
            }
            else
            {
                WriteValue(writer, type, name, message["value"]);
            }
        }

        private static ContainerType TypeOf(JsonValue message)
        {
            string word = message["type"].Text;
            if (word == "custom")
            {
                return (ContainerType)message["code"].AsInteger(64, 191);
            }
            return Layout.Find(word)?.Plain ?? throw new DuskException(ErrorCode.Syntax, "the type is not a container's word");
        }

        private static void WriteValue(Writer writer, ContainerType type, byte name, JsonValue value)
        {
            switch (type)
            {
                case ContainerType.List:
                    List<JsonValue> fields = value.Elements;
                    writer.BeginList(name);
                    fields.ForEach(field => WriteMessage(writer, field));
                    writer.EndList();
                    break;
                case ContainerType.Byte:
                    writer.WriteByte(name, value.AsSByte());
                    break;
                case ContainerType.Short:
                    writer.WriteShort(name, value.AsShort());
                    break;
                case ContainerType.Int:
                    writer.WriteInt(name, value.AsInt());
                    break;
                case ContainerType.Long:
                    writer.WriteLong(name, value.AsLong());
                    break;
                case ContainerType.Float:
                    writer.WriteFloatBits(name, (uint)BitsOf(value, FloatFormat.Float));
                    break;
                case ContainerType.Double:
                    writer.WriteDouble(name, Bits.ToDouble(BitsOf(value, FloatFormat.Double)));
                    break;
                case ContainerType.String:
                    writer.WriteString(name, value.Text);
                    break;
                case ContainerType.Strings:
                    writer.WriteStrings(name, value.Elements.ConvertAll(element => element.Text));
                    break;
                case ContainerType.Map:
                    writer.WriteTileMap(name, TileMapOf(value));
                    break;
                case ContainerType.Transaction:
                    writer.WriteTransaction(name, value.Elements.ConvertAll(ItemOf));
                    break;
                case ContainerType.Bytes:
                    writer.WriteBytes(name, Hex.Decode(value.Text));
                    break;
                default:
                    writer.WriteCustom(name, (byte)type, Hex.Decode(value.Text));
                    break;
            }
        }

        private static ulong BitsOf(JsonValue value, FloatFormat format) =>
            value.Content is string word ? format.FromWord(word) : format.FromNumber(value.Number);

        private static TileMap TileMapOf(JsonValue value)
        {
            value.AllowOnly("x", "y", "width", "height", "ground", "layers");
            List<JsonValue> layers = value["layers"].Elements;
            var map = new TileMap
            {
                X = value["x"].AsShort(),
                Y = value["y"].AsShort(),
                Width = value["width"].AsShort(),
                Height = value["height"].AsShort(),
                Ground = value["ground"].AsShort(),
                Layers = (short)Ranges.Check(layers.Count, 0L, short.MaxValue),
                Tiles = layers.SelectMany(layer => layer.Elements).Select(tile => tile.AsShort()).ToList(),
            };
            return layers.TrueForAll(layer => layer.Elements.Count == map.Width * map.Height)
                ? map
                : throw new DuskException(ErrorCode.BadCount, "each layer has width times height tiles");
        }

        private static EntityUpdate EntityUpdateOf(JsonValue value, long id)
        {
            value.AllowOnly("name", "kind", "x", "y", "image", "step", "id2");
            return new EntityUpdate
            {
                Id = id,
                Id2 = value.Find("id2")?.AsLong(),
                Name = value["name"].Text,
                Kind = value["kind"].AsSByte(),
                X = value["x"].AsShort(),
                Y = value["y"].AsShort(),
                Image = value["image"].AsShort(),
                Step = value["step"].AsShort(),
            };
        }

        private static TransactionItem ItemOf(JsonValue value)
        {
            value.AllowOnly("name", "count", "cost", "units");
            return new TransactionItem(value["name"].Text, value["count"].AsInt(), value["cost"].AsInt(), value["units"].Text);
        }
    }
}
