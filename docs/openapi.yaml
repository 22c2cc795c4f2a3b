openapi: 3.1.0
info:
  title: match2 serve
  version: 0.2.0
  description: Scores how likely each archived question is to be a duplicate of a new one. Keys that a route does not know are passed over.
  license: {name: Apache-2.0, identifier: Apache-2.0}
servers:
  - url: http://127.0.0.1:8090
security: [{bearer: []}, {basic: []}, {}]

paths:
  /v2/rerank:
    post:
      operationId: rerankV2
      summary: Rank documents, for Cohere's v2 clients, LangChain and the Vercel AI SDK
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/RerankRequest"}
            examples:
              objects:
                value:
                  query: undo my last commit
                  documents:
                    - {question: "How do I take back a commit?", answer: Run git reset --soft HEAD~1., wordings: [Undo a commit]}
                    - How do I rename a branch?
                  tenant: acme
      responses:
        "200": {$ref: "#/components/responses/Ranking"}
        default: {$ref: "#/components/responses/Refusal"}

  /v1/rerank:
    post:
      operationId: rerankV1
      summary: Rank documents, for the clients of Cohere v1, Jina and vLLM
      description: As /v2/rerank, but return_documents is true by default, and a top_n of 0 means all.
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/RerankRequest"}
            examples:
              text:
                value: {query: undo my last commit, documents: [{text: "How do I take back a commit?"}], top_n: 1}
              rank_fields:
                value:
                  query: undo my last commit
                  documents: [{id: 7, title: "How do I take back a commit?", answer: Run git reset --soft HEAD~1.}]
                  rank_fields: [title, answer]
      responses:
        "200": {$ref: "#/components/responses/Ranking"}
        default: {$ref: "#/components/responses/Refusal"}

  /rerank:
    post:
      operationId: rerank
      summary: Rank documents, for Weaviate's reranker-transformers and the clients of TEI, Infinity and vLLM
      description: |
        The first of these keys that the body has decides the reply.
        - `property`: a ScoreList.
        - `texts`: a TextRanking.
        - `raw_scores`: a Ranking, with each document as it was sent, if return_documents is true.
        - None of them: the Ranking of /v1/rerank.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              anyOf:
                - $ref: "#/components/schemas/RerankRequest"
                - $ref: "#/components/schemas/TextRequest"
            examples:
              weaviate:
                value: {query: undo my last commit, documents: ["How do I take back a commit?"], property: ""}
              tei:
                value: {query: undo my last commit, texts: ["How do I take back a commit?"], return_text: true}
              infinity:
                value: {query: undo my last commit, documents: ["How do I take back a commit?"], raw_scores: false, return_documents: true}
              vllm:
                value: {model: match2, query: undo my last commit, documents: ["How do I take back a commit?"]}
              plain:
                value: {query: undo my last commit, documents: ["How do I take back a commit?"]}
      responses:
        "200":
          description: The reply that the body's sender expects.
          content:
            application/json:
              schema:
                oneOf:
                  - $ref: "#/components/schemas/Ranking"
                  - $ref: "#/components/schemas/ScoreList"
                  - $ref: "#/components/schemas/TextRanking"
        default: {$ref: "#/components/responses/Refusal"}

  /score:
    post:
      operationId: score
      summary: Score candidates, for the Weaviate module and the Go library
      description: Internal. Its format may change with any release, so other clients should use /v2/rerank.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [query]
              properties:
                model: {type: string, default: match2, maxLength: 256}
                query: {type: string}
                candidates: {type: array, maxItems: 5000, items: {$ref: "#/components/schemas/Candidate"}}
                background: {type: boolean}
                followed: {type: boolean}
                tenant: {$ref: "#/components/schemas/Tenant"}
            examples:
              one:
                value: {query: undo my last commit, candidates: [{question: "How do I take back a commit?", answer: Run git reset --soft HEAD~1.}]}
      responses:
        "200":
          description: One score for each candidate, in the order they were sent.
          content:
            application/json:
              schema:
                type: object
                required: [scores, stats, model_id]
                additionalProperties: false
                properties:
                  scores:
                    type: array
                    items:
                      type: object
                      required: [value, answer_used]
                      properties:
                        value: {type: number}
                        answer_used: {type: boolean}
                        cut: {type: object, additionalProperties: {type: boolean}}
                        passage: {type: string}
                  stats: {type: object, additionalProperties: {type: number}}
                  model_id: {type: string}
        default: {$ref: "#/components/responses/Refusal"}

  /vectors:
    post:
      operationId: vectors
      summary: Embed a text, for Weaviate's text2vec-transformers
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [text]
              properties:
                text: {type: string}
                config:
                  type: object
                  properties:
                    pooling_strategy: {type: string, description: "match2-multilingual chooses that model's encoder. match2-v1, or a value that does not start with match2, chooses the English one."}
            examples:
              text:
                value: {text: undo my last commit}
      responses:
        "200":
          description: The text's vector, at unit length.
          content:
            application/json:
              schema:
                type: object
                required: [text, dims, vector]
                additionalProperties: false
                properties:
                  text: {type: string}
                  dims: {type: integer}
                  vector: {type: array, items: {type: number}}
        default: {$ref: "#/components/responses/Refusal"}

  /cache/scopes:
    post:
      operationId: cacheScopes
      summary: List the collections and tenants that are stored, for a node's sweep
      description: Internal, as /score is.
      requestBody:
        required: true
        content:
          application/json:
            schema: {type: object}
            examples:
              one:
                value: {source: ""}
      responses:
        "200":
          description: Those of that cluster.
          content:
            application/json:
              schema: {type: object}
        default: {$ref: "#/components/responses/Refusal"}

  /cache/reconcile:
    post:
      operationId: cacheReconcile
      summary: Erase what a node's sweep no longer finds
      description: Internal, as /score is.
      requestBody:
        required: true
        content:
          application/json:
            schema: {type: object}
            examples:
              one:
                value: {scope: {collection: Question}, models: [match2], first: 0, last: 9, live: [1, 7]}
      responses:
        "200":
          description: The live candidates that are not stored.
          content:
            application/json:
              schema: {type: object}
        default: {$ref: "#/components/responses/Refusal"}

  /cache/encode:
    post:
      operationId: cacheEncode
      summary: Encode and store candidates, for a node's sweep
      description: Internal, as /score is.
      requestBody:
        required: true
        content:
          application/json:
            schema: {type: object}
            examples:
              one:
                value: {scope: {collection: Question}, models: [match2], candidates: [{question: "How do I take back a commit?"}]}
      responses:
        "200":
          description: They are stored. If they do not fit, the status is 507.
          content:
            application/json:
              schema: {type: object}
        default: {$ref: "#/components/responses/Refusal"}

  /sweep:
    post:
      operationId: sweep
      summary: Report on the collection that the service follows, for match2 warm and doctor
      description: Internal, as /score is.
      requestBody:
        required: true
        content:
          application/json:
            schema: {type: object}
            examples:
              one:
                value: {collection: Question, now: true}
      responses:
        "200":
          description: How much is encoded, and when it was last swept.
          content:
            application/json:
              schema: {type: object}
        default: {$ref: "#/components/responses/Refusal"}

  /meta:
    get:
      operationId: meta
      summary: List the models
      responses:
        "200":
          description: The release and its models.
          content:
            application/json:
              schema:
                type: object
                required: [name, version, models]
                additionalProperties: false
                properties:
                  name: {type: string}
                  version: {type: string}
                  models: {type: array, items: {$ref: "#/components/schemas/Model"}}
        default: {$ref: "#/components/responses/Refusal"}

  /metrics:
    get:
      operationId: metrics
      summary: Prometheus metrics
      responses:
        "200":
          description: The metrics, in Prometheus's text format.
          content:
            text/plain: {}
        default: {$ref: "#/components/responses/Refusal"}

  /.well-known/ready:
    get:
      operationId: ready
      summary: Readiness check
      security: []
      responses:
        "204": {description: The service is ready.}
        "503": {description: It is reading the collection that it follows for the first time.}

  /.well-known/live:
    get:
      operationId: live
      summary: Liveness check
      security: []
      responses:
        "204": {description: The service runs.}

components:
  securitySchemes:
    bearer: {type: http, scheme: bearer, description: "The service's MATCH2_API_KEY, if it has one."}
    basic: {type: http, scheme: basic, description: "The same key as the password, with any user name."}

  responses:
    Ranking:
      description: The documents, best first.
      content:
        application/json:
          schema: {$ref: "#/components/schemas/Ranking"}
    Refusal:
      description: |
        400: the request is wrong, or past a limit. 401: the key is missing or wrong. 404: the model is unknown.
        408: the body came too slowly. 413: the body is larger than 8 MiB. 429: the service is busy; see Retry-After.
        500: scoring failed.
      content:
        application/json:
          schema:
            type: object
            required: [message, error]
            additionalProperties: false
            properties:
              message: {type: string}
              error: {type: string, description: The same text.}

  schemas:
    RerankRequest:
      type: object
      required: [query, documents]
      properties:
        model: {type: string, default: match2, maxLength: 256}
        query: {type: string, description: The new question.}
        documents: {type: array, maxItems: 5000, items: {$ref: "#/components/schemas/Document"}}
        top_n: {type: [integer, "null"], minimum: 0, description: Return only this many. /v2/rerank refuses 0.}
        rank_fields:
          type: array
          maxItems: 256
          items: {type: string}
          description: The keys to score of each object. "answer" is the answer, and the others are joined into the question.
        return_documents: {type: boolean}
        raw_scores: {type: boolean, description: Give each score's logit.}
        tenant: {$ref: "#/components/schemas/Tenant"}
        background: {type: boolean, description: Score only while no other request needs the processor.}
        property: {type: string, description: "Marks the body of Weaviate's reranker-transformers, whatever it holds."}

    TextRequest:
      type: object
      required: [query, texts]
      properties:
        query: {type: string}
        texts: {type: array, maxItems: 5000, items: {type: string}}
        return_text: {type: boolean}
        raw_scores: {type: boolean}

    Tenant: {type: string, maxLength: 256, description: Keeps what is cached for this request apart from other tenants'. It changes no score.}

    Candidate:
      type: object
      required: [question]
      additionalProperties: false
      properties:
        question: {type: string}
        answer: {type: [string, "null"]}
        wording_of: {type: string, description: "The question that this one is a wording of, and that the answer replies to."}

    Question:
      type: object
      required: [question]
      additionalProperties: false
      properties:
        question: {type: string}
        answer: {type: [string, "null"]}
        wordings: {type: [array, "null"], maxItems: 20, items: {type: string}, description: Other ways in which it was asked.}

    Document:
      anyOf:
        - {type: string, description: "A question, a combined text, or a Question written as JSON or YAML."}
        - $ref: "#/components/schemas/Question"
        - {type: object, description: "An object with a text, or with the keys that rank_fields names."}

    Ranking:
      type: object
      required: [id, model, results, usage, meta]
      additionalProperties: false
      properties:
        id: {type: string}
        model: {type: string, description: "The model that scored."}
        results:
          type: array
          items:
            type: object
            required: [index, relevance_score, answer_used]
            additionalProperties: false
            properties:
              index: {type: integer}
              relevance_score: {type: number, description: "From 0 to 1, unless raw_scores is true."}
              answer_used: {type: boolean}
              cut:
                type: array
                items: {enum: [query, question, answer]}
                description: The texts that were longer than the model reads. It is absent if there were none.
              wording: {type: string, description: The document's wording that scored highest. It is absent if the question did.}
              passage: {type: string, description: "The part of the answer that addresses the query, exactly as sent. It is absent if there is none."}
              document: {type: [object, string], description: 'An object as it was sent, and a string as {"text"}.'}
        usage:
          type: object
          required: [prompt_tokens, total_tokens]
          additionalProperties: false
          description: Both count the tokens that were encoded, and so not those of cached texts.
          properties:
            prompt_tokens: {type: integer}
            total_tokens: {type: integer}
        meta:
          type: object
          required: [missing_answers, stats]
          additionalProperties: false
          properties:
            missing_answers: {type: integer, description: Documents that were scored on the question alone.}
            model_id: {type: string, description: "The id of the model that scored, as in /meta."}
            stats:
              type: object
              additionalProperties: {type: number}
              properties:
                cached_texts: {type: integer}
                encoded_texts: {type: integer}
                cut_texts: {type: integer}
                tokens: {type: integer}
                encode_seconds: {type: number}
                match_seconds: {type: number}

    ScoreList:
      type: object
      required: [query, scores]
      additionalProperties: false
      properties:
        query: {type: string}
        scores: {$ref: "#/components/schemas/Scores"}

    Scores:
      type: array
      description: One for each document, in the order they were sent.
      items:
        type: object
        required: [document, score]
        additionalProperties: false
        properties:
          document: {$ref: "#/components/schemas/Document"}
          score: {type: number}

    TextRanking:
      type: array
      description: Best first.
      items:
        type: object
        required: [index, score]
        additionalProperties: false
        properties:
          index: {type: integer}
          score: {type: number}
          text: {type: string}

    Model:
      type: object
      required: [name, id, kind, threshold]
      properties:
        name: {type: string}
        id: {type: string, description: Two models with the same id give the same scores.}
        kind: {type: string}
        threshold: {type: number, description: The score from which a candidate counts as a duplicate.}
        multilingual: {type: boolean, description: Absent for a model that reads English only.}
