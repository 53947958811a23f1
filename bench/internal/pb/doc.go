// Package pb is what protoc-gen-go and vtprotobuf write for the workloads.
package pb

//go:generate go run ../protoc bench.proto protoc-gen-go:paths=source_relative protoc-gen-go-vtproto:paths=source_relative,features=marshal+unmarshal+size+pool,pool=github.com/duskmsg/duskmsg/bench/internal/pb.Inventory,pool=github.com/duskmsg/duskmsg/bench/internal/pb.Map
