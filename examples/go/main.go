// Streams queries to knight-service while reading the answers. See docs/clients.md.
package main

import (
	"context"
	"flag"
	"fmt"
	"io"
	"log"

	"google.golang.org/grpc"
	"google.golang.org/protobuf/proto"

	pb "example/knightv1"
)

// The first integer that a float64 cannot hold.
const huge = 1<<53 + 1

func query(id string, n, k, row, column int64) *pb.Query {
	return &pb.Query{Id: id, N: n, K: proto.Int64(k), Row: proto.Int64(row), Column: proto.Int64(column)}
}

func main() {
	server := flag.String("server", "localhost:50051", "host:port of knight-service")
	flag.Parse()
	if err := run(*server); err != nil {
		log.Fatal(err)
	}
}

func run(server string) error {
	connection, err := grpc.Dial(server, grpc.WithInsecure())
	if err != nil {
		return err
	}
	defer connection.Close()
	stream, err := pb.NewKnightServiceClient(connection).Solve(context.Background())
	if err != nil {
		return err
	}

	queries := []*pb.Query{
		query("classic", 3, 2, 0, 0),
		query("off the board", huge, 1, huge, 0),
		query("last row", huge, 1, huge-1, 0),
	}
	// The server stops reading from a client that does not read, so send from a goroutine.
	go func() {
		for _, q := range queries {
			if stream.Send(q) != nil {
				return // Recv reports why.
			}
		}
		stream.CloseSend()
	}()

	for {
		answer, err := stream.Recv()
		switch {
		case err == io.EOF:
			return nil
		case err != nil:
			return err
		case answer.Error != nil:
			fmt.Printf("%s: %s: %s\n", answer.Id, answer.Error.Code, answer.Error.Message)
		default:
			fmt.Printf("%s: %v\n", answer.Id, answer.GetValue())
		}
	}
}
