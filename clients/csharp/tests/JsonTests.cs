using System;
using System.Globalization;

namespace DuskMsg.Tests
{
    internal static class JsonTests
    {
        public static void InputIsReadExactlyHoweverItIsSpelled()
        {
            foreach ((string text, string hex) in new[]
            {
                ("{'value':9007199254740993,'name':1,'type':'long'}", "04010020000000000001"),
                ("\ufeff { 'type':'int', 'name':1.0, 'value':1e3, 'time':null, 'from':{'a':[true]} }\r\n", "0301000003e8"),
                ("{'type':'float','name':0,'value':7.038531e-26}", "050015ae43fd"),
                ("{'type':'float','name':0,'value':-1e-99999999999}", "050080000000"),
                ("{'type':'float','name':0,'value':16777217." + new string('0', 5000) + "1}", "05004b800001"),
                ("{'type':'float','name':0,'value':'NaN:7f800001'}", "05007f800001"),
            })
            {
                Check.Bytes(hex, JsonForm.Parse(text.Replace('\'', '"')).Wire.Span, text);
            }
        }

        public static void BadInputIsRefused()
        {
            foreach ((string text, ErrorCode code) in new[]
            {
                ("", ErrorCode.Syntax),
                ("{'type':'notify','name':1,'name':2}", ErrorCode.Syntax),
                ("{'type':'notify','name':1,'value':0}", ErrorCode.Syntax),
                ("{'type':'notify','name':1,}", ErrorCode.Syntax),
                ("{'type':'notify','name':1}{}", ErrorCode.Syntax),
                ("{'type':'string','name':1,'hidden':true}", ErrorCode.Syntax),
                ("{'type':'string','name':1,'value':'a\\u00", ErrorCode.Syntax),
                ("{'type':'int','name':1}", ErrorCode.Syntax),
                ("{'type':'float','name':1,'value':'NaN:00000000'}", ErrorCode.Syntax),
                ("{'type':'double','name':1,'value':1e999999}", ErrorCode.OutOfRange),
                ("{'type':'float','name':1,'value':1e39}", ErrorCode.OutOfRange),
                ("{'type':'byte','name':1,'value':128}", ErrorCode.OutOfRange),
                ("{'type':'notify','name':256}", ErrorCode.OutOfRange),
                (new string('[', 100_000), ErrorCode.TooDeep),
            })
            {
                Check.Throws(code, () => JsonForm.Parse(text.Replace('\'', '"')), text[..Math.Min(text.Length, 60)]);
            }
        }

        public static void EveryDoubleReadsBackAsItWas()
        {
            var random = new Random(1);
            for (ulong exponent = 0; exponent < 2047; exponent += 3)
            {
                foreach (ulong bits in new[] { exponent << 52, (exponent << 52) + ((ulong)random.Next() << 21) + 1 })
                {
                    Check.Equal(bits, FloatFormat.Double.FromNumber(FloatFormat.Double.ToJson(bits)));
                }
            }
        }

        public static void OutputIsSafeInATerminalAndTheSameInEveryCulture()
        {
            var writer = new Writer();
            writer.WriteString(0, "\u001b\u007f\u009b\u2028\u202e\ud83d");
            const string Escaped = @"{""type"":""string"",""name"":0,""value"":""\u001b\u007f\u009b\u2028\u202e\ud83d""}";
            Check.Equal(Escaped, Message.Parse(writer.Written).ToJson());

            CultureInfo before = CultureInfo.CurrentCulture;
            var odd = (CultureInfo)CultureInfo.InvariantCulture.Clone();
            odd.NumberFormat.NegativeSign = "~";
            odd.NumberFormat.NumberDecimalSeparator = ",";
            CultureInfo.CurrentCulture = odd;
            try
            {
                SuiteTests.Messages();
            }
            finally
            {
                CultureInfo.CurrentCulture = before;
            }
        }
    }
}
