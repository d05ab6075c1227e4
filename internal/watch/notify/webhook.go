package notify

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"strconv"
	"strings"
	"time"

	"assay.example/assay/internal/db"
	"assay.example/assay/internal/watch/events"
)

// webhookBodies gives each alert a payload of its own, as Standard Webhooks 1.0.0 lays one out.
func webhookBodies(alerts []events.Event) (bodies []string) {
	type payload struct {
		Type      events.Type  `json:"type"`
		Timestamp time.Time    `json:"timestamp"`
		Data      events.Event `json:"data"`
	}
	for _, e := range alerts {
		bodies = append(bodies, db.JSON(payload{e.Type, e.At, e}))
	}
	return bodies
}

func (n Notifier) sign(m Message) (map[string]string, error) {
	if n.Settings.WebhookKeys == nil {
		return nil, errors.New("webhook_secret is not set, and no message goes unsigned")
	}
	now := strconv.FormatInt(time.Now().Unix(), 10)
	var signatures []string
	for _, key := range n.Settings.WebhookKeys {
		mac := hmac.New(sha256.New, key)
		mac.Write([]byte(m.ID + "." + now + "." + m.Body))
		signatures = append(signatures, "v1,"+base64.StdEncoding.EncodeToString(mac.Sum(nil)))
	}
	return map[string]string{"webhook-id": m.ID, "webhook-timestamp": now, "webhook-signature": strings.Join(signatures, " ")}, nil
}
