package spark

import (
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"strings"
	"sync"
	"time"

	_ "github.com/apache/spark-connect-go/spark/sql/utils" // registers the protocol's messages
	"github.com/google/uuid"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/keepalive"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"
)

// A session speaks Spark Connect. The client library's own sessions buffer whole
// results and cannot interrupt, and its message types are internal. So these are
// looked up by name, and written in their JSON form.
type session struct {
	address

	lock   sync.Mutex
	conn   *grpc.ClientConn
	id     string
	closed bool
}

type object = map[string]any

const (
	service = "/spark.connect.SparkConnectService/"
	// patience is how long the cluster has to answer a request to stop.
	patience = 3 * time.Second
)

// open connects and makes the settings, the first time.
func (s *session) open(ctx context.Context) (*grpc.ClientConn, error) {
	s.lock.Lock()
	defer s.lock.Unlock()
	if s.closed {
		return nil, errors.New("the connection has been closed")
	}
	if s.conn != nil {
		return s.conn, nil
	}
	security := insecure.NewCredentials()
	if s.tls {
		security = credentials.NewTLS(&tls.Config{})
	}
	conn, err := grpc.NewClient("passthrough:///"+s.host, grpc.WithTransportCredentials(security),
		grpc.WithDefaultCallOptions(grpc.MaxCallRecvMsgSize(math.MaxInt32)),
		grpc.WithKeepaliveParams(keepalive.ClientParameters{Time: 5 * time.Minute})) // as often as servers allow
	if err != nil {
		return nil, err
	}
	if s.id = s.sessionID; s.id == "" {
		s.id = uuid.NewString()
	}
	var pairs []object
	for key, value := range settings {
		pairs = append(pairs, object{"key": key, "value": value})
	}
	if err := s.call(ctx, conn, "Config", object{"operation": object{"set": object{"pairs": pairs}}}); err != nil {
		return nil, errors.Join(s.explain(err), conn.Close())
	}
	s.conn = conn
	return conn, nil
}

func (s *session) Close() {
	s.lock.Lock()
	defer s.lock.Unlock()
	if s.conn != nil {
		if s.sessionID == "" {
			s.tell(s.conn, "ReleaseSession", object{})
		}
		_ = s.conn.Close()
	}
	s.conn, s.closed = nil, true
}

// messages returns a method's request, filled in, and its blank response.
func (s *session) messages(method string, fields object) (request, response proto.Message, err error) {
	var both [2]proto.Message
	for i, kind := range []string{"Request", "Response"} {
		messageType, err := protoregistry.GlobalTypes.FindMessageByName(protoreflect.FullName("spark.connect." + method + kind))
		if err != nil {
			return nil, nil, err
		}
		both[i] = messageType.New().Interface()
	}
	fields["sessionId"], fields["userContext"], fields["clientType"] = s.id, object{"userId": s.user}, s.agent
	written, err := json.Marshal(fields)
	if err == nil {
		err = protojson.Unmarshal(written, both[0])
	}
	return both[0], both[1], err
}

func (s *session) call(ctx context.Context, conn *grpc.ClientConn, method string, fields object) error {
	request, response, err := s.messages(method, fields)
	if err != nil {
		return err
	}
	return conn.Invoke(metadata.NewOutgoingContext(ctx, s.headers), service+method, request, response)
}

// tell makes a call that must go out even after Ctrl-C, and whose failure cannot be helped.
func (s *session) tell(conn *grpc.ClientConn, method string, fields object) {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	_ = s.call(ctx, conn, method, fields)
}

// execute runs a plan, and hands on each Arrow stream of its result as it arrives.
func (s *session) execute(ctx context.Context, plan object, arrow func(stream []byte) error) error {
	conn, err := s.open(ctx)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithCancel(metadata.NewOutgoingContext(ctx, s.headers))
	defer cancel()
	operation := uuid.NewString()
	if err = s.receive(ctx, conn, object{"plan": plan, "operationId": operation}, arrow); err != nil {
		// A cluster goes on working for a client that has only hung up.
		s.tell(conn, "Interrupt", object{"interruptType": "INTERRUPT_TYPE_OPERATION_ID", "operationId": operation})
	}
	return s.explain(err)
}

func (s *session) receive(ctx context.Context, conn *grpc.ClientConn, fields object, arrow func(stream []byte) error) error {
	request, response, err := s.messages("ExecutePlan", fields)
	if err != nil {
		return err
	}
	stream, err := conn.NewStream(ctx, &grpc.StreamDesc{ServerStreams: true}, service+"ExecutePlan")
	if err != nil {
		return err
	}
	if err = stream.SendMsg(request); errors.Is(err, io.EOF) {
		err = nil // the reason is still to be received
	}
	for err == nil {
		if err = stream.RecvMsg(response); errors.Is(err, io.EOF) {
			return nil
		}
		if data := arrowData(response.ProtoReflect()); err == nil && len(data) > 0 && arrow != nil {
			err = arrow(data)
		}
	}
	return err
}

func arrowData(response protoreflect.Message) []byte {
	batch := response.Get(response.Descriptor().Fields().ByName("arrow_batch")).Message()
	return batch.Get(batch.Descriptor().Fields().ByName("data")).Bytes()
}

// explain keeps what a user can act on, without the plans and stack traces that follow it.
func (s *session) explain(err error) error {
	failure, ok := status.FromError(err)
	switch {
	case err == nil || !ok:
		return err
	case failure.Code() == codes.Unavailable:
		return fmt.Errorf("%s cannot be reached, or went away: %s", s.host, failure.Message())
	}
	message, _, _ := strings.Cut(strings.TrimSpace(failure.Message()), "\n")
	message, _, _ = strings.Cut(message, " If necessary set") // advice to drop the value instead
	message, _, _ = strings.Cut(message, " SQLSTATE")
	if strings.Contains(message, "FAILED_READ_FILE.NO_HINT") {
		message = strings.TrimRight(message, ". ") + "; a row may have too few or too many fields, or the file other " +
			"columns than the rest. For the line, run marrow check on that file without the url"
	}
	if s.token != "" {
		message = strings.ReplaceAll(message, s.token, "(the token)")
	}
	return errors.New(message)
}
