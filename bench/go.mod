module github.com/duskmsg/duskmsg/bench

go 1.26.0

require (
	github.com/VictoriaMetrics/easyproto v1.2.0
	github.com/bufbuild/protocompile v0.14.1
	github.com/deneonet/benc v1.1.7
	github.com/duskmsg/duskmsg v0.0.0
	github.com/fxamacker/cbor/v2 v2.10.0
	github.com/gopacket/gopacket v1.8.0
	github.com/planetscale/vtprotobuf v0.6.0
	github.com/protocolbuffers/protoscope v0.0.0-20221109213918-8e7a6aafa2c9
	github.com/stretchr/testify v1.12.1
	github.com/tinylib/msgp v1.6.5
	go.mongodb.org/mongo-driver/v2 v2.11.0
	golang.org/x/sys v0.50.0
	golang.org/x/text v0.44.0
	google.golang.org/protobuf v1.36.12
)

require (
	github.com/klauspost/compress v1.20.3 // indirect
	github.com/philhofer/fwd v1.2.0 // indirect
	github.com/x448/float16 v0.8.4 // indirect
	go.yaml.in/yaml/v3 v3.0.5 // indirect
	golang.org/x/exp v0.0.0-20261121134650-e1094eeca1b5 // indirect
	golang.org/x/mod v0.43.0 // indirect
	golang.org/x/net v0.63.0 // indirect
	golang.org/x/sync v0.25.0 // indirect
	golang.org/x/tools v0.53.0 // indirect
)

replace github.com/duskmsg/duskmsg => ../

tool (
	github.com/deneonet/benc/cmd/bencgen
	github.com/planetscale/vtprotobuf/cmd/protoc-gen-go-vtproto
	github.com/tinylib/msgp
	google.golang.org/protobuf/cmd/protoc-gen-go
)
