"""Every way in which a provider says that the money has run out, as a status and a body."""

INVALID = "invalid_request_error"


def _error(code, message, **fields):
    return {"error": {"code": code, "message": message, **fields}}


def openrouter(status, message="Declined", **metadata):
    return status, _error(status, message, metadata=metadata)


def openai(code, kind):
    return 429, _error(code, "Declined", type=kind)


def anthropic(status, kind, message="Declined", **fields):
    return status, {"type": "error", "error": {"type": kind, "message": message, **fields}}


def gemini(status):
    message = "Your prepayment credits are depleted."
    return status, [_error(status, message, status="RESOURCE_EXHAUSTED")]


def litellm(status, message, kind="budget_exceeded"):
    return status, _error(str(status), message, type=kind)


CREDIT_FORMS = {
    "openrouter_credits": openrouter(402, limit_source="openrouter_credits"),
    "openrouter_key_limit": openrouter(402, limit_source="openrouter_key_limit"),
    "openrouter_weight": openrouter(
        402, limit_source="openrouter_credits", reason="weight_exceeds_budget"
    ),
    "openrouter_afford": openrouter(402, "You requested up to 1500 tokens, but can only afford 12"),
    "openrouter_403_key": openrouter(403, limit_source="openrouter_key_limit"),
    "openrouter_403_guardrail": openrouter(403, limit_source="openrouter_guardrail_budget"),
    "openrouter_403_workspace": openrouter(403, limit_source="openrouter_workspace_budget"),
    "openrouter_token_limit": openrouter(400, error_type="token_limit_exceeded"),
    "openai_quota": openai(None, "insufficient_quota"),
    "openai_balance": openai("credit_balance_exhausted", INVALID),
    "openai_organization_spend": openai("organization_spend_limit_exceeded", INVALID),
    "openai_project_spend": openai("project_spend_limit_exceeded", INVALID),
    "openai_organization_usage": openai("organization_usage_limit_exceeded", INVALID),
    "anthropic_billing": anthropic(402, "billing_error"),
    "anthropic_balance": anthropic(400, INVALID, "Your credit balance is too low."),
    "anthropic_limit": anthropic(400, INVALID, "You have reached your specified usage limits."),
    "anthropic_spend": anthropic(
        429, "rate_limit_error", details={"error_code": "enforced_spend_limit_reached"}
    ),
    "gemini_402": gemini(402),
    "gemini_429": gemini(429),
    "deepseek": (402, _error(INVALID, "Insufficient Balance")),
    "litellm_400": litellm(400, "Budget has been exceeded! Current cost: 2.1"),
    "litellm_401": litellm(401, "ExceededBudget: over the limit", "auth_error"),
    "litellm_422": litellm(422, "Declined"),
    "litellm_429": litellm(429, "Declined"),
    "litellm_deployments": litellm(429, "No deployments available - crossed budget", "None"),
}
