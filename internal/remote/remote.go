// Package remote is the client of other agents, which it speaks to in A2A 1.0
// or 0.3. All that an agent says is untrusted: its card, its replies and its errors.
package remote

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/url"
	"slices"
	"strings"

	"github.com/a2aproject/a2a-go/v2/a2a"
	"github.com/a2aproject/a2a-go/v2/a2aclient"
	"github.com/a2aproject/a2a-go/v2/a2aclient/agentcard"
	"github.com/a2aproject/a2a-go/v2/a2acompat/a2av0"
	sdklog "github.com/a2aproject/a2a-go/v2/log"
	"github.com/go-json-experiment/json"

	"assay.example/assay/internal/egress"
)

// CardPath is where an agent's card is, under its address.
const CardPath = "/.well-known/agent-card.json"

const (
	maxCard  = 1 << 20
	maxReply = 16 << 20
)

// Agent is one whose card has been read. It is safe for concurrent use.
type Agent struct {
	Card   *a2a.AgentCard
	client *a2aclient.Client
}

// Dial reads the card under an address, or at it if that ends with ".json". Every
// request, and so every key, goes to the address's own server, whatever the card says.
func Dial(ctx context.Context, out *egress.Client, address *url.URL, keys []egress.Credential) (_ *Agent, err error) {
	defer surviveNulls(&err)
	ctx = unlogged(ctx)
	cardAt := address
	if !strings.HasSuffix(address.Path, ".json") {
		cardAt = address.JoinPath(CardPath)
	}
	resolver := agentcard.Resolver{Client: out.ForLibrary(address, keys, maxCard), CardParser: parseCard}
	card, err := resolver.Resolve(ctx, cardAt.String())
	if err != nil {
		return nil, withoutURL(err)
	}
	card.SupportedInterfaces = slices.DeleteFunc(card.SupportedInterfaces, func(offered *a2a.AgentInterface) bool {
		return offered == nil || !isAt(address, offered.URL)
	})
	if len(card.SupportedInterfaces) == 0 {
		return nil, fmt.Errorf("its card names no address at %s://%s, and requests go to no other server", address.Scheme, address.Host)
	}
	client := out.ForLibrary(address, keys, maxReply)
	speaker, err := a2aclient.NewFromCard(ctx, card, a2aclient.WithDefaultsDisabled(),
		a2aclient.WithJSONRPCTransport(client), a2aclient.WithRESTTransport(client),
		a2av0.WithJSONRPCTransport(a2av0.JSONRPCTransportConfig{Client: client}), a2av0.WithRESTTransport(a2av0.RESTTransportConfig{Client: client}))
	return &Agent{Card: card, client: speaker}, err
}

// parseCard reads a card of either version.
func parseCard(text []byte) (*a2a.AgentCard, error) {
	card, err := a2av0.NewAgentCardParser()(text)
	if err != nil || len(card.SupportedInterfaces) > 0 {
		return card, err
	}
	// In 0.3, a card that prefers no transport means JSON-RPC, which the SDK does not assume.
	var old struct {
		URL string `json:"url"`
	}
	err = json.Unmarshal(text, &old)
	card.SupportedInterfaces = []*a2a.AgentInterface{{URL: old.URL, ProtocolBinding: a2a.TransportProtocolJSONRPC, ProtocolVersion: a2av0.Version}}
	return card, err
}

func isAt(server *url.URL, address string) bool {
	u, err := url.Parse(address)
	return err == nil && u.Scheme == server.Scheme && u.Host == server.Host
}

// surviveNulls is deferred around the SDK, which panics on a null where it expects an object.
func surviveNulls(err *error) {
	if recover() != nil {
		*err = a2a.ErrInvalidAgentResponse
	}
}

// unlogged keeps the SDK from logging what is sent and received.
func unlogged(ctx context.Context) context.Context {
	return sdklog.AttachLogger(ctx, slog.New(slog.DiscardHandler))
}

// withoutURL drops the URL from an error, since that may hold a key.
func withoutURL(err error) error {
	if withURL, ok := errors.AsType[*url.Error](err); ok {
		return cmp.Or(withURL.Err, err)
	}
	return err
}
